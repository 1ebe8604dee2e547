allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-5
    virt.dev/release: keys-5
  name: keys-5.reserved
  namespace: keys-5
