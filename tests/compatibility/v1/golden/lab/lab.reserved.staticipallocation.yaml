allocations:
- hwAddress: da:5a:20:f5:e4:ce
  ipAddress: "192.168.255.100"
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  labels:
    capi.stackhpc.com/cluster: lab
    virt.dev/release: lab
  name: lab.reserved
  namespace: lab
