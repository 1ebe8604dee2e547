apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  labels:
    virt.dev/namespace: keys-2
    virt.dev/release: keys-2
  name: node-initialize.keys-2.keys-2
spec:
  resourceRef:
    apiGroup: v1
    kind: Node
  selector:
    matchExpressions:
    - key: ".status.phase"
      operator: NotIn
      values:
      - Running
    matchLabels:
      virt.dev/driver: kwok
      virt.dev/namespace: keys-2
      virt.dev/release: keys-2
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
