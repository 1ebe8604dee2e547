apiVersion: v1
data:
  join-configuration: "{}"
  user-data: |
    #cloud-config
    runcmd:
    - "kubeadm join --config /run/kubeadm/join.yaml"
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=desktops\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "65ee402173bd2822cccb92bae27efb983b5a62d22701ee352eb951b1492ca414"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: hpc
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: desktops
    virt.dev/group: hpc-desktops
    virt.dev/release: hpc
  name: hpc-desktops-65ee4021
  namespace: lab
