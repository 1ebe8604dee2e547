apiVersion: v1
data:
  user-data: |
    #cloud-config
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=hpc --register-with-taints=nvidia.com/h100=present:NoSchedule\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "516c19e1a8597b1669d29d05ad66e32b753de50e2d5a5ad1e9ad05f7a46e7cad"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: hpc
    virt.dev/group: keys-6-hpc
    virt.dev/release: keys-6
  name: keys-6-hpc-516c19e1
  namespace: keys-6
