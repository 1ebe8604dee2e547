allocations:
- hwAddress: "02:63:c2:a7:9d:4b"
  ipAddress: "10.0.0.1"
  owner: keys-2-direct/0
- hwAddress: "02:46:2b:38:a1:75"
  ipAddress: "10.0.0.3"
  owner: keys-2-direct/1
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: direct
    virt.dev/group: keys-2-direct
    virt.dev/release: keys-2
  name: keys-2-direct
  namespace: keys-2
