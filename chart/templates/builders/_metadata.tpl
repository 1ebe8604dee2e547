{{/*
Sets the group's .selectorLabels, which pick out its machines and are immutable, and its .objectLabels.
Sets .protection, which keeps it running when it falls out of the values, unless it is empty or has opted out.
*/}}
{{- define "nodemill.groupLabels" }}
  {{- $site := .site }}
  {{- $selector := dict
    (print $site.prefix "/cluster") $site.cluster
    (print $site.prefix "/component") "worker"
    (print $site.prefix "/node-group") .name
  }}
  {{- if .hasVNodes }}
    {{- $_ := set $selector "virt.dev/group" .objectName }}
  {{- else }}
    {{- $_ := set $selector "cluster.x-k8s.io/cluster-name" $site.cluster }}
  {{- end }}
  {{- $_ := set . "objectLabels" (set (omit $selector) "virt.dev/release" $site.release) }}
  {{- with (.settings.pinnedNames).selector }}
    {{- $selector = dict }}
    {{- range $label, $value := . }}
      {{- $_ := set $selector $label (include "nodemill.text" $value) }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "selectorLabels" $selector }}
  {{- $_ := set . "protection" (and .settings.deletionProtection .maximum | empty | ternary dict $site.tables.keptAnnotations) }}
{{- end }}

{{/* Gives the .object its metadata as one of the .group, with any .annotations, .name and .labels, and prints it. */}}
{{- define "nodemill.groupObject" }}
  {{- $group := .group }}
  {{- $metadata := dict "name" (or .name $group.objectName) "namespace" $group.site.namespace "labels" (or .labels $group.objectLabels) }}
  {{- with .annotations }}
    {{- $_ := set $metadata "annotations" . }}
  {{- end }}
  {{- template "nodemill.write" (list $group.site (set .object "metadata" $metadata)) }}
{{- end }}

{{/* As nodemill.groupObject, for the object of a checksum-named .template, which is always kept. */}}
{{- define "nodemill.templateObject" }}
  {{- $site := .group.site }}
  {{- $annotations := set (omit $site.tables.keptAnnotations) (print $site.prefix "/template-checksum") .template.checksum }}
  {{- range $key, $value := $site.tables.supersededAnnotations }}
    {{- $_ := set $annotations $key $value }}
  {{- end }}
  {{- with .rebuild }}
    {{- $_ := set $annotations "virt.dev/rebuild" . }}
  {{- end }}
  {{- template "nodemill.groupObject" (set (set . "annotations" $annotations) "name" .template.name) }}
{{- end }}
