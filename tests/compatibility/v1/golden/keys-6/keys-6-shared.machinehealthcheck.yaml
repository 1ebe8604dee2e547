apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: shared
    cluster.x-k8s.io/cluster-name: keys-6
    virt.dev/release: keys-6
  name: keys-6-shared
  namespace: keys-6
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
  clusterName: keys-6
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: "100%"
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: keys-6
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: shared
      cluster.x-k8s.io/cluster-name: keys-6
