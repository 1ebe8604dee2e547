{{/* Sets the group's .selectorLabels, which pick out its machines, and those as .selectorLines.
They are immutable, so an adopted group pins its own. */}}
{{- define "nodemill.selectorLabels" }}
  {{- $release := .release }}
  {{- $selector := dict
    (print $release.prefix "/cluster") $release.cluster
    (print $release.prefix "/component") .component
    (print $release.prefix "/node-group") .name
    "cluster.x-k8s.io/cluster-name" $release.cluster
  }}
  {{- with (.settings.pinnedNames).selector }}
    {{- $selector = dict }}
    {{- range $label, $value := . }}
      {{- $_ := set $selector $label (include "nodemill.text" $value) }}
    {{- end }}
  {{- end }}
  {{- $_ := set (set . "selectorLabels" $selector) "selectorLines" (include "nodemill.matchLabels" $selector) }}
{{- end }}

{{- define "nodemill.matchLabels" }}
      {{- range $label, $value := . }}
      {{ toJson $label }}: {{ toJson $value }}
      {{- end }}
{{- end }}

{{/* Prints the group's MachineDeployment: what makes Cluster API run its machines. */}}
{{- define "nodemill.machineDeployment" }}
  {{- $release := .release }}
  {{- $settings := .settings }}
  {{- $versions := $release.settings.apiVersions }}
  {{- $isV1beta1 := eq $versions.clusterAPI "v1beta1" }}
  {{- $pins := $settings.pinnedNames }}
  {{- $pinnedTemplates := and $pins (list ($pins.machineTemplate).name ($pins.bootstrapTemplate).name | compact) }}
---
apiVersion: cluster.x-k8s.io/{{ $versions.clusterAPI }}
kind: MachineDeployment
metadata:
  name: {{ toJson .objectName }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- .labelLines }}
  {{- if or .isKept $pinnedTemplates $settings.autoscale .revision }}
  annotations:
    {{- with .revision }}
    virt.dev/revision: {{ toJson . }}
    {{- /* An OnDelete strategy has no place for it. */}}
    virt.dev/budget: {{ omit $settings.rolloutStrategy.rollingUpdate "deletePolicy" | toRawJson | toJson }}
    {{- end }}
    {{- if .isKept }}
      {{- $release.keptAnnotationLines }}
    {{- end }}
    {{- /* Pinned templates must not be pruned: undoing a change makes the group use them again. */}}
    {{- with $pinnedTemplates }}
    virt.dev/pinned-templates: {{ join "," . | toJson }}
    {{- end }}
    {{- if $settings.autoscale }}
      {{- template "nodemill.autoscalerAnnotations" . }}
    {{- end }}
  {{- end }}
spec:
  clusterName: {{ toJson $release.cluster }}
  {{- /* With a count here, every sync would undo the autoscaler's work. */}}
  {{- if not $settings.autoscale }}
  replicas: {{ .maximum }}
  {{- end }}
  {{- if $settings.paused }}
  paused: true
  {{- end }}
  {{- template "nodemill.sharedText" (list . "strategy" $settings.rolloutStrategy (empty .revision)) }}
  selector:
    matchLabels:
      {{- .selectorLines }}
  template:
    metadata:
      labels:
        {{- /* If a label is set twice, the selector wins, and then nodeLabels. */}}
        {{- replace "\n" "\n  " .selectorLines }}
        {{- range $label, $value := .syncedLabels }}
        {{- if not (hasKey $.selectorLabels $label) }}
        {{ toJson $label }}: {{ toJson $value }}
        {{- end }}
        {{- end }}
        {{- range $label, $value := ($pins).templateLabels }}
        {{- if not (or (hasKey $.selectorLabels $label) (hasKey $.syncedLabels $label)) }}
        {{ toJson $label }}: {{ include "nodemill.text" $value | toJson }}
        {{- end }}
        {{- end }}
        {{- $unchecked := "virt.dev/no-health-check" }}
        {{- if not (or $settings.healthCheck.enabled (hasKey .selectorLabels $unchecked) (hasKey (($pins).templateLabels | default dict) $unchecked)) }}
        {{ $unchecked }}: "true"
        {{- end }}
    spec:
      clusterName: {{ toJson $release.cluster }}
      version: {{ print "v" .version | toJson }}
      {{- with or .failureDomain (include "nodemill.text" $settings.failureDomain) }}
      failureDomain: {{ toJson . }}
      {{- end }}
      bootstrap:
        configRef:
          {{- if $isV1beta1 }}
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          {{- else }}
          apiGroup: bootstrap.cluster.x-k8s.io
          {{- end }}
          kind: KubeadmConfigTemplate
          name: {{ toJson .bootstrap.name }}
      infrastructureRef:
        {{- if $isV1beta1 }}
        apiVersion: infrastructure.cluster.x-k8s.io/{{ $versions.openstack }}
        {{- else }}
        apiGroup: infrastructure.cluster.x-k8s.io
        {{- end }}
        kind: OpenStackMachineTemplate
        name: {{ toJson .machine.name }}
      {{- $timeouts := pick $settings "nodeDrainTimeout" "nodeVolumeDetachTimeout" "nodeDeletionTimeout" }}
      {{- template "nodemill.sharedText" (list . "machineTimeouts" $timeouts) }}
{{- end }}

{{- define "nodemill.strategy" }}
  {{- $release := .release }}
  {{- $strategy := .settings.rolloutStrategy }}
  {{- $type := .revision | empty | ternary $strategy.type "OnDelete" }}
  {{- $budget := and (ne $type "OnDelete") (omit $strategy.rollingUpdate "deletePolicy") }}
  {{- if eq $release.settings.apiVersions.clusterAPI "v1beta1" }}
  strategy:
    type: {{ toJson $type }}
    rollingUpdate:
      deletePolicy: {{ toJson $strategy.rollingUpdate.deletePolicy }}
      {{- range $field, $value := $budget | default dict }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
    {{- with $strategy.remediation }}
    remediation:{{ template "nodemill.value" (list $release . 4) }}
    {{- end }}
  {{- else }}
  rollout:
    strategy:
      type: {{ toJson $type }}
      {{- with $budget }}
      rollingUpdate:
        {{- range $field, $value := . }}
        {{ $field }}: {{ toJson $value }}
        {{- end }}
      {{- end }}
  deletion:
    order: {{ toJson $strategy.rollingUpdate.deletePolicy }}
  {{- with $strategy.remediation }}
  remediation:{{ template "nodemill.value" (list $release . 2) }}
  {{- end }}
  {{- end }}
{{- end }}

{{- define "nodemill.machineTimeouts" }}
      {{- $settings := .settings }}
      {{- if eq .release.settings.apiVersions.clusterAPI "v1beta1" }}
      nodeDrainTimeout: {{ include "nodemill.spelled" $settings.nodeDrainTimeout | toJson }}
      nodeVolumeDetachTimeout: {{ include "nodemill.spelled" $settings.nodeVolumeDetachTimeout | toJson }}
      nodeDeletionTimeout: {{ include "nodemill.spelled" $settings.nodeDeletionTimeout | toJson }}
      {{- else }}
      deletion:
        nodeDrainTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeDrainTimeout }}
        nodeVolumeDetachTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeVolumeDetachTimeout }}
        nodeDeletionTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeDeletionTimeout }}
      {{- end }}
{{- end }}
