{{/* Takes a group and annotations. Adds its bounds, and what a new Node will look like, for the cluster autoscaler. */}}
{{- define "nodemill.autoscalerAnnotations" }}
  {{- $group := index . 0 }}
  {{- $annotations := index . 1 }}
  {{- $_ := set $annotations "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size" (toString $group.minimum) }}
  {{- $_ := set $annotations "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size" (toString $group.maximum) }}
  {{- $node := omit ($group.settings.capacity | default dict) }}
  {{- with $group.settings.gpus.count }}
    {{- $_ := set (set $node "gpuCount" .) "gpuType" $group.settings.gpus.resourceName }}
  {{- end }}
  {{- if or $node (not $group.minimum) }}
    {{- $labels := dict }}
    {{- range list $node.labels $group.kubeletLabels $group.syncedLabels }}
      {{- range $label, $value := . }}
        {{- $_ := set $labels $label (include "nodemill.text" $value) }}
      {{- end }}
    {{- end }}
    {{- $_ := set $node "labels" (include "nodemill.joinedLabels" $labels) }}
    {{- $_ := set $node "taints" (include "nodemill.joinedTaints" (concat $group.taints ($node.taints | default list))) }}
  {{- end }}
  {{- range $key, $value := $node }}
    {{- with include "nodemill.text" $value }}
      {{- $_ := set $annotations (index $group.release.tables.capacityAnnotations $key) . }}
    {{- end }}
  {{- end }}
{{- end }}
