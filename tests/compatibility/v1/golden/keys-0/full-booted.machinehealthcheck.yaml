apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: booted
    virt.dev/release: keys-0
  name: full-booted
  namespace: keys-0
spec:
  clusterName: full
  maxUnhealthy: "40%"
  nodeStartupTimeout: "10m0s"
  remediationTemplate:
    apiVersion: example.org/v1
    kind: RebootTemplate
    name: reboot
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: full
      example.org/cluster: full
      example.org/component: worker
      example.org/node-group: booted
  unhealthyConditions:
  - status: Unknown
    timeout: "2m0s"
    type: Ready
  unhealthyMachineConditions:
  - status: "False"
    timeout: "3m0s"
    type: NodeReady
  unhealthyRange: "[1-3]"
