{{/*
Sets the group's .selectorLabels, which pick out its machines and are immutable, and its .objectLabels.
Sets .protection, which keeps it running when it falls out of the values, unless it is empty or has opted out.
*/}}
{{- define "nodemill.groupLabels" }}
  {{- $release := .release }}
  {{- $selector := dict
    (print $release.prefix "/cluster") $release.cluster
    (print $release.prefix "/component") "worker"
    (print $release.prefix "/node-group") .name
  }}
  {{- if .hasVNodes }}
    {{- $_ := set $selector "virt.dev/group" .objectName }}
  {{- else }}
    {{- $_ := set $selector "cluster.x-k8s.io/cluster-name" $release.cluster }}
  {{- end }}
  {{- $_ := set . "objectLabels" (set (omit $selector) "virt.dev/release" $release.name) }}
  {{- with (.settings.pinnedNames).selector }}
    {{- $selector = dict }}
    {{- range $label, $value := . }}
      {{- $_ := set $selector $label (include "nodemill.text" $value) }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "selectorLabels" $selector }}
  {{- $_ := set . "protection" (and .settings.deletionProtection .maximum | empty | ternary dict $release.tables.keptAnnotations) }}
{{- end }}

{{/* Gives the .object its metadata as one of the .group, with any .annotations, .name and .labels, and prints it. */}}
{{- define "nodemill.groupObject" }}
  {{- $group := .group }}
  {{- $metadata := dict "name" (or .name $group.objectName) "namespace" $group.release.namespace "labels" (or .labels $group.objectLabels) }}
  {{- with .annotations }}
    {{- $_ := set $metadata "annotations" . }}
  {{- end }}
  {{- template "nodemill.write" (list $group.release (set .object "metadata" $metadata)) }}
{{- end }}

{{/* As nodemill.groupObject, for the object of a checksum-named .template, which is always kept. */}}
{{- define "nodemill.templateObject" }}
  {{- $release := .group.release }}
  {{- $annotations := set (omit $release.tables.keptAnnotations) (print $release.prefix "/template-checksum") .template.checksum }}
  {{- range $key, $value := $release.tables.supersededAnnotations }}
    {{- $_ := set $annotations $key $value }}
  {{- end }}
  {{- with .rebuild }}
    {{- $_ := set $annotations "virt.dev/rebuild" . }}
  {{- end }}
  {{- template "nodemill.groupObject" (set (set . "annotations" $annotations) "name" .template.name) }}
{{- end }}
