{{/* Sets the group's .kubeletLabels and .syncedLabels, by how each label reaches the Node. */}}
{{- define "nodemill.labels" }}
  {{- $label := print .release.prefix "/node-group" }}
  {{- if and .release.prefixStopsKubelet (or (not .hasVNodes) (and (ne .driver "kwok") .release.settings.join.enabled)) }}
    {{- printf .release.messages.reservedPrefix $label | fail }}
  {{- end }}
  {{- $_ := set . "kubeletLabels" (dict $label .name) }}
  {{- $_ := set . "syncedLabels" dict }}
  {{- if .settings.gpus.count }}
    {{- template "nodemill.gpuLabels" . }}
  {{- end }}
  {{- template "nodemill.routeLabels" . }}
  {{- range .settings.virtualizationRoles }}
    {{- $_ := set $.syncedLabels (index $.release.tables.roleLabels .) "" }}
  {{- end }}
{{- end }}

{{/* Adds each of the group's nodeLabels to one of those two. */}}
{{- define "nodemill.routeLabels" }}
  {{- range $label, $value := .settings.nodeLabels }}
    {{- $_ := set $ "label" $label }}
    {{- template "nodemill.shared" (list $ "labelRoute" $label) }}
    {{- $_ := set (index $ $.labelRoute) $label (include "nodemill.text" $value) }}
  {{- end }}
{{- end }}

{{/* Sets the group's .labelRoute to the field that its .label belongs in. */}}
{{- define "nodemill.labelRoute" }}
  {{- $patterns := .release.tables.patterns }}
  {{- if regexMatch $patterns.syncedLabel .label }}
    {{- $_ := set . "labelRoute" "syncedLabels" }}
  {{- else if or (not (regexMatch $patterns.kubernetesLabel .label)) (regexMatch $patterns.kubeletLabel .label) }}
    {{- $_ := set . "labelRoute" "kubeletLabels" }}
  {{- else }}
    {{- printf .release.messages.reservedLabel .name .label | fail }}
  {{- end }}
{{- end }}

{{/* Sets the group's .taints from nodeTaints and kubeadmConfigSpec. They are sorted, so reordering replaces no machine. */}}
{{- define "nodemill.taints" }}
  {{- $registered := dig "joinConfiguration" "nodeRegistration" "taints" list .settings.kubeadmConfigSpec }}
  {{- $byIdentity := dict }}
  {{- range concat (.settings.nodeTaints | default list) $registered }}
    {{- $identity := print .key ":" .effect }}
    {{- if hasKey $byIdentity $identity }}
      {{- printf $.release.messages.repeatedTaint $.name $identity | fail }}
    {{- end }}
    {{- $taint := omit . "value" }}
    {{- with include "nodemill.text" .value }}
      {{- $_ := set $taint "value" . }}
    {{- end }}
    {{- $_ := set $byIdentity $identity $taint }}
  {{- end }}
  {{- if and .settings.gpus.taint .settings.gpus.count }}
    {{- /* The key is the resource's name, so that Kubernetes can add the toleration to pods that request a GPU. */}}
    {{- $key := .settings.gpus.resourceName }}
    {{- $identity := print $key ":NoSchedule" }}
    {{- $_ := set $byIdentity $identity (dig $identity (dict "key" $key "value" "present" "effect" "NoSchedule") $byIdentity) }}
  {{- end }}
  {{- $taints := list }}
  {{- range $byIdentity }}
    {{- $taints = append $taints . }}
  {{- end }}
  {{- $_ := set . "taints" $taints }}
{{- end }}

{{- define "nodemill.joinedLabels" }}
  {{- $separator := "" }}
  {{- range $label, $value := . }}
    {{- $separator }}{{ $label }}={{ $value }}
    {{- $separator = "," }}
  {{- end }}
{{- end }}

{{- define "nodemill.joinedTaints" }}
  {{- range $index, $taint := . }}
    {{- if $index }},{{ end }}{{ .key }}={{ template "nodemill.text" .value }}:{{ .effect }}
  {{- end }}
{{- end }}

{{/* Sets the group's .tolerations, and the .nodeSelector that picks out its Nodes. */}}
{{- define "nodemill.scheduling" }}
  {{- $tolerations := list }}
  {{- range .taints }}
    {{- $tolerations = append $tolerations (set (omit .) "operator" "Equal") }}
  {{- end }}
  {{- $_ := set (set . "tolerations" $tolerations) "nodeSelector" (pick .kubeletLabels (print .release.prefix "/node-group")) }}
{{- end }}
