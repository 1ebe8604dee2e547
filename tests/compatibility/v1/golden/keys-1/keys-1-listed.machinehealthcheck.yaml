apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-1
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: listed
    cluster.x-k8s.io/cluster-name: keys-1
    virt.dev/release: keys-1
  name: keys-1-listed
  namespace: keys-1
spec:
  checks:
    nodeStartupTimeoutSeconds: 1800
    unhealthyNodeConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
    - status: "False"
      timeoutSeconds: 300
      type: Ready
  clusterName: keys-1
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: "100%"
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: keys-1
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: listed
      cluster.x-k8s.io/cluster-name: keys-1
