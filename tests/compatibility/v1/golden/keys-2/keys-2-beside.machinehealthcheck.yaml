apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: beside
    cluster.x-k8s.io/cluster-name: keys-2
    virt.dev/release: keys-2
  name: keys-2-beside
  namespace: keys-2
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
  clusterName: keys-2
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: "100%"
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: keys-2
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: beside
      cluster.x-k8s.io/cluster-name: keys-2
