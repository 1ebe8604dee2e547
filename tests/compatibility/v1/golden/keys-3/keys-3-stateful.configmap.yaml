apiVersion: v1
data:
  user-data: |
    #cloud-config
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=stateful\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "28af05bdc53a752831166ed2876c1b287939c7529679a608f2d68c8355688d6c"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-3
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: stateful
    virt.dev/group: keys-3-stateful
    virt.dev/release: keys-3
  name: keys-3-stateful-28af05bd
  namespace: keys-3
