allocations:
- hwAddress: "02:55:8b:3a:b8:92"
  ipAddress: "192.168.255.10"
  owner: keys-2-metal/0
- hwAddress: "02:a1:e9:9f:34:ac"
  ipAddress: "192.168.255.11"
  owner: keys-2-metal/1
- hwAddress: "02:21:63:c8:31:e0"
  ipAddress: "2001:db8::a1"
  owner: keys-2-metal/2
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
    capi.stackhpc.com/node-group: metal
    virt.dev/group: keys-2-metal
    virt.dev/release: keys-2
  name: keys-2-metal
  namespace: keys-2
