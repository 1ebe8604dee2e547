allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-5
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: rehearsal
    virt.dev/group: keys-5-rehearsal
    virt.dev/release: keys-5
  name: keys-5-rehearsal
  namespace: keys-5
