{{/* Prints the labels of all of the group's objects. This and the next two print at the indent of metadata's entries. */}}
{{- define "nodemill.groupLabels" }}
  {{- $release := .release }}
    {{ $release.prefix }}/cluster: {{ toJson $release.cluster }}
    {{ $release.prefix }}/component: worker
    {{ $release.prefix }}/node-group: {{ toJson .name }}
    {{- if .hasVNodes }}
    virt.dev/group: {{ toJson .objectName }}
    {{- else }}
    cluster.x-k8s.io/cluster-name: {{ toJson $release.cluster }}
    {{- end }}
    virt.dev/release: {{ toJson $release.name }}
{{- end }}

{{/* Takes the release. Prints the annotations that stop Helm, Argo CD and Flux from deleting an object. */}}
{{- define "nodemill.keptAnnotations" }}
    {{- range $key, $value := .tables.keptAnnotations }}
    {{ $key }}: {{ toJson $value }}
    {{- end }}
{{- end }}

{{/* As nodemill.keptAnnotations, for an object that is named by a checksum. Machines need it after its successor exists. */}}
{{- define "nodemill.templateAnnotations" }}
    {{- template "nodemill.keptAnnotations" . }}
    {{- range $key, $value := .tables.supersededAnnotations }}
    {{ $key }}: {{ toJson $value }}
    {{- end }}
{{- end }}
