{{/* Prints the annotations that tell the cluster autoscaler the group's bounds, and what a new Node will look like. */}}
{{- define "nodemill.autoscalerAnnotations" }}
  {{- $names := .release.tables.capacityAnnotations }}
  {{- $capacity := .settings.capacity | default dict }}
  {{- $gpus := .settings.gpus }}
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "{{ .minimum }}"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "{{ .maximum }}"
    {{- range $key, $value := omit $capacity "labels" "taints" }}
    {{- with include "nodemill.text" $value }}
    {{ index $names $key }}: {{ toJson . }}
    {{- end }}
    {{- end }}
    {{- if $gpus.count }}
    {{ $names.gpuCount }}: {{ include "nodemill.text" $gpus.count | toJson }}
    {{ $names.gpuType }}: {{ toJson $gpus.resourceName }}
    {{- end }}
    {{- if or $capacity $gpus.count (not .minimum) }}
    {{- $labels := .zones | empty | ternary dict (dict "topology.kubernetes.io/zone" .failureDomain) }}
    {{- $given := dig "kubeadmConfigSpec" "joinConfiguration" "nodeRegistration" "kubeletExtraArgs" dict .inputs }}
    {{- $flagged := dict }}
    {{- range include "nodemill.entries" (list .release (include "nodemill.flag" (list $given "node-labels"))) | splitList "," | compact }}
      {{- $pair := splitn "=" 2 . }}
      {{- $_ := set $flagged $pair._0 $pair._1 }}
    {{- end }}
    {{- range list $capacity.labels .kubeletLabels $flagged .syncedLabels }}
      {{- range $label, $value := . }}
        {{- $_ := set $labels $label (include "nodemill.text" $value) }}
      {{- end }}
    {{- end }}
    {{ $names.labels }}: {{ include "nodemill.joinedLabels" $labels | toJson }}
    {{- $taints := include "nodemill.entries" (list .release (include "nodemill.allTaints" .)) }}
    {{- with list $taints (include "nodemill.joinedTaints" $capacity.taints) | compact }}
    {{ $names.taints }}: {{ join "," . | toJson }}
    {{- end }}
    {{- end }}
{{- end }}
