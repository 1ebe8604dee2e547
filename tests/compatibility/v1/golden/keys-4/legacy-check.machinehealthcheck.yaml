apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    capi.stackhpc.com/cluster: keys-4
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: adopted
    cluster.x-k8s.io/cluster-name: keys-4
    virt.dev/release: keys-4
  name: legacy-check
  namespace: keys-4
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
  clusterName: keys-4
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: "100%"
  selector:
    matchLabels:
      pool: "0"
