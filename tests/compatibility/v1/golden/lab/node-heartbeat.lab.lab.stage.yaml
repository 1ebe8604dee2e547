apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: lab
  name: node-heartbeat.lab.lab
spec:
  delay:
    durationMilliseconds: 20000
    jitterDurationMilliseconds: 25000
  resourceRef:
    apiGroup: v1
    kind: Node
  selector:
    matchExpressions:
    - key: ".status.phase"
      operator: In
      values:
      - Running
    matchLabels:
      virt.dev/driver: kwok
      virt.dev/namespace: lab
      virt.dev/release: lab
  steps:
  - patch:
      root: status
      subresource: status
      template: |
        phase: Running
        conditions:
        {{ $since := .metadata.creationTimestamp }}
        {{ range NodeConditions }}
          - type: {{ Quote .type }}
            status: {{ Quote .status }}
            reason: {{ Quote .reason }}
            message: {{ Quote .message }}
            lastTransitionTime: {{ Quote $since }}
            lastHeartbeatTime: {{ Quote Now }}
        {{ end }}
      type: strategic
