allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-3
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: database
    virt.dev/group: keys-3-database
    virt.dev/release: keys-3
  name: keys-3-database
  namespace: keys-3
