apiVersion: v1
data:
  join-configuration: "{}"
  user-data: |
    #cloud-config
    runcmd:
    - "kubeadm join --config /run/kubeadm/join.yaml"
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=metal\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "92e12d62a3351e9d48f981c39f92d4ef390ce93acd2dd0b353e806fcd8587161"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: lab-metal
    virt.dev/release: lab
  name: lab-metal-92e12d62
  namespace: lab
