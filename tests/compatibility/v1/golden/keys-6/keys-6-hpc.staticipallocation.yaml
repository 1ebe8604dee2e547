allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: hpc
    virt.dev/group: keys-6-hpc
    virt.dev/release: keys-6
  name: keys-6-hpc
  namespace: keys-6
