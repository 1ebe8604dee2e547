apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-general
  namespace: clusters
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
  clusterName: edge
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: "100%"
  selector:
    matchExpressions:
    - key: virt.dev/no-health-check
      operator: DoesNotExist
    matchLabels:
      capi.stackhpc.com/cluster: edge
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: general
      cluster.x-k8s.io/cluster-name: edge
