allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: hpc
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: training
    virt.dev/group: hpc-training
    virt.dev/release: hpc
  name: hpc-training
  namespace: lab
