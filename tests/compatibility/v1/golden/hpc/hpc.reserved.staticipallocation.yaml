allocations: []
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  labels:
    capi.stackhpc.com/cluster: hpc
    virt.dev/release: hpc
  name: hpc.reserved
  namespace: lab
