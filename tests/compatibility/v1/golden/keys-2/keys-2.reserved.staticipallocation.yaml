allocations:
- hwAddress: da:5a:20:f5:e4:c1
  ipAddress: "192.168.255.100"
- ipAddress: "2001:db8::1:0:0:1"
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-2
    virt.dev/release: keys-2
  name: keys-2.reserved
  namespace: keys-2
