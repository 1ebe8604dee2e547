allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: simulated
    virt.dev/group: lab-simulated
    virt.dev/release: lab
  name: lab-simulated
  namespace: lab
