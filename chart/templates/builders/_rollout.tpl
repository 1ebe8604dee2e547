{{/* Prints the ConfigMap from which the controller and a plan learn the release's `rollout`. */}}
{{- define "nodemill.policyConfigMap" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ print .name ".rollout" | toJson }}
  namespace: {{ toJson .namespace }}
  labels:
    {{ .prefix }}/cluster: {{ toJson .cluster }}
    virt.dev/release: {{ toJson .name }}
    clusterctl.cluster.x-k8s.io/move: ""
data:
  {{- range $name, $entry := .policy }}
  {{ toJson $name }}: {{ toRawJson $entry | toJson }}
  {{- end }}
{{- end }}
