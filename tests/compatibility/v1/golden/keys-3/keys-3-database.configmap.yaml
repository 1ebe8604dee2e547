apiVersion: v1
data:
  user-data: |
    #cloud-config
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=database\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "76a5f569a238a1e4cd220e0e562187b53c783df91f14101593502b4deccd12ae"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-3
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: database
    virt.dev/group: keys-3-database
    virt.dev/release: keys-3
  name: keys-3-database-76a5f569
  namespace: keys-3
