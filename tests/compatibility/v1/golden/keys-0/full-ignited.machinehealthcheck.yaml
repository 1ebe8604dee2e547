apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: ignited
    virt.dev/release: keys-0
  name: full-ignited
  namespace: keys-0
spec:
  clusterName: full
  maxUnhealthy: "100%"
  nodeStartupTimeout: "30m0s"
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: full
      example.org/cluster: full
      example.org/component: worker
      example.org/node-group: ignited
  unhealthyConditions:
  - status: Unknown
    timeout: "5m0s"
    type: Ready
  - status: "False"
    timeout: "5m0s"
    type: Ready
