allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-6
    virt.dev/release: keys-6
  name: keys-6.reserved
  namespace: keys-6
