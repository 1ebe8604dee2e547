allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-3
    virt.dev/release: keys-3
  name: keys-3.reserved
  namespace: keys-3
