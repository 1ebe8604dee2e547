{{/* Prints a VNode for each of the group's slots. There may be thousands, so what they share is rendered once. */}}
{{- define "nodemill.vnodes" }}
  {{- $release := .release }}
  {{- $namespace := toJson $release.namespace }}
  {{- $labels := .labelLines }}
  {{- $annotations := $release.templateAnnotationLines }}
  {{- range .slots }}
---
apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  name: {{ toJson .name }}
  namespace: {{ $namespace }}
  labels:
    {{- $labels }}
    virt.dev/immutability: enforced
    virt.dev/slot: "{{ .number }}"
  annotations:
    {{ $release.prefix }}/template-checksum: "{{ .checksum }}"
    {{- $annotations }}
spec:{{ template "nodemill.value" (list $release .spec 0) }}
  {{- end }}
{{- end }}

{{/* Prints the VNodeGroup that lists them. */}}
{{- define "nodemill.vnodeGroup" }}
  {{- $release := .release }}
  {{- $settings := .settings }}
  {{- $strategy := $settings.rolloutStrategy }}
---
apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  name: {{ toJson .objectName }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- .labelLines }}
  {{- if or .isKept .revision }}
  annotations:
    {{- if .isKept }}
      {{- $release.keptAnnotationLines }}
    {{- end }}
    {{- with .revision }}
    virt.dev/revision: {{ toJson . }}
    {{- end }}
  {{- end }}
spec:
  replicas: {{ .maximum }}
  deletionProtection: {{ toJson $settings.deletionProtection }}
  nodeDrainTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeDrainTimeout }}
  {{- if $settings.paused }}
  paused: true
  {{- end }}
  {{- with $settings.gpus.count }}
  gpus: {{ toJson . }}
  {{- end }}
  {{- with $settings.readyPort }}
  readyPort: {{ toJson . }}
  {{- end }}
  {{- with include "nodemill.seconds" ($strategy.pauseBetweenBatches | default 0) | atoi }}
  pauseBetweenBatchesSeconds: {{ . }}
  {{- end }}
  {{- with .syncedLabels }}
  nodeLabels:
    {{- range $label, $value := . }}
    {{ toJson $label }}: {{ toJson $value }}
    {{- end }}
  {{- end }}
  rollout:
    type: {{ toJson $strategy.type }}
    maxSurge: {{ if .isReplacedInPlace }}0{{ else }}{{ toJson $strategy.rollingUpdate.maxSurge }}{{ end }}
    {{- range $field, $value := omit $strategy.rollingUpdate "maxSurge" }}
    {{ $field }}: {{ toJson $value }}
    {{- end }}
  {{- if $settings.healthCheck.enabled }}
  {{- $check := $settings.healthCheck.spec }}
  healthCheck:
    nodeStartupTimeoutSeconds: {{ template "nodemill.seconds" $check.nodeStartupTimeout }}
    {{- if hasKey $check "maxUnhealthy" }}
    maxUnhealthy: {{ toJson $check.maxUnhealthy }}
    {{- end }}
    {{- with $check.unhealthyRange }}
    unhealthyRange: {{ toJson . }}
    {{- end }}
    {{- with $check.unhealthyConditions }}
    unhealthyConditions:
      {{- template "nodemill.conditions" (list . false 4) }}
    {{- end }}
  {{- end }}
  template:{{ template "nodemill.value" (list $release .template 2) }}
  members:
  {{- range .slots }}
  - name: {{ toJson .name }}
    slot: {{ .number }}
    {{- range $field, $value := .own }}
    {{ $field }}: {{ toJson $value }}
    {{- end }}
  {{- else }} []
  {{- end }}
{{- end }}

{{/* Prints the group's allocation, even when empty: a kept object would otherwise hold its old addresses for ever. */}}
{{- define "nodemill.allocation" }}
---
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  name: {{ toJson .objectName }}
  namespace: {{ toJson .release.namespace }}
  labels:
    {{- .labelLines }}
  {{- if .isKept }}
  annotations:
    {{- .release.keptAnnotationLines }}
  {{- end }}
allocations:
  {{- range .ranges | empty | ternary list .slots }}
- hwAddress: {{ toJson .own.macAddress }}
  ipAddress: {{ toJson .own.staticIP }}
  owner: {{ print $.objectName "/" .number | toJson }}
  {{- else }} []
  {{- end }}
{{- end }}

{{/*
Prints the release's allocation for reservedIPs, even when empty: Helm would delete it only after creating the VNode that
takes its last address. No group's name has a dot, so no group can take this object's name.
*/}}
{{- define "nodemill.reservedAllocation" }}
---
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  name: {{ print .name ".reserved" | toJson }}
  namespace: {{ toJson .namespace }}
  labels:
    {{ .prefix }}/cluster: {{ toJson .cluster }}
    virt.dev/release: {{ toJson .name }}
allocations:
  {{- range .reservations }}
- ipAddress: {{ toJson .ipAddress }}
  {{- with .hwAddress }}
  hwAddress: {{ toJson . }}
  {{- end }}
  {{- else }} []
  {{- end }}
{{- end }}
