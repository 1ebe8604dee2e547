{{/*
Sets the release's .keptAnnotationLines, which stop Helm, Argo CD and Flux from deleting an object, and its
.templateAnnotationLines, for an object that is named by a checksum. Sets each group's .labelLines.
Many objects print each of them, at the indent of metadata's entries.
*/}}
{{- define "nodemill.metadataLines" }}
  {{- $kept := include "nodemill.annotations" .tables.keptAnnotations }}
  {{- $_ := set . "keptAnnotationLines" $kept }}
  {{- $_ := set . "templateAnnotationLines" (include "nodemill.annotations" .tables.supersededAnnotations | print $kept) }}
  {{- range append (values .groups) .controlPlane | compact }}
    {{- $_ := set . "labelLines" (include "nodemill.groupLabels" .) }}
  {{- end }}
{{- end }}

{{- define "nodemill.annotations" }}
    {{- range $key, $value := . }}
    {{ $key }}: {{ toJson $value }}
    {{- end }}
{{- end }}

{{- define "nodemill.groupLabels" }}
  {{- $release := .release }}
    {{ $release.prefix }}/cluster: {{ toJson $release.cluster }}
    {{ $release.prefix }}/component: {{ .component }}
    {{ $release.prefix }}/node-group: {{ toJson .name }}
    {{- if .hasVNodes }}
    virt.dev/group: {{ toJson .objectName }}
    {{- else }}
    cluster.x-k8s.io/cluster-name: {{ toJson $release.cluster }}
    {{- end }}
    virt.dev/release: {{ toJson $release.name }}
{{- end }}
