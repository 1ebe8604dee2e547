apiVersion: v1
data:
  join-configuration: "{}"
  user-data: |
    #cloud-config
    runcmd:
    - "kubeadm join --config /run/kubeadm/join.yaml"
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=direct\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "8c28c1eb9a4e51c66956f72faed4e228957b2a4f7d41ec13320e579112dae6f2"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: direct
    virt.dev/group: lab-direct
    virt.dev/release: lab
  name: lab-direct-8c28c1eb
  namespace: lab
