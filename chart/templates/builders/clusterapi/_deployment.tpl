{{/* Sets the group's .selectorLabels, which pick out its machines. They are immutable, so an adopted group pins its own. */}}
{{- define "nodemill.selectorLabels" }}
  {{- $release := .release }}
  {{- $selector := dict
    (print $release.prefix "/cluster") $release.cluster
    (print $release.prefix "/component") "worker"
    (print $release.prefix "/node-group") .name
    "cluster.x-k8s.io/cluster-name" $release.cluster
  }}
  {{- with (.settings.pinnedNames).selector }}
    {{- $selector = dict }}
    {{- range $label, $value := . }}
      {{- $_ := set $selector $label (include "nodemill.text" $value) }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "selectorLabels" $selector }}
{{- end }}

{{/* Prints the group's MachineDeployment: what makes Cluster API run its machines. */}}
{{- define "nodemill.machineDeployment" }}
  {{- $release := .release }}
  {{- $settings := .settings }}
  {{- $versions := $release.settings.apiVersions }}
  {{- $isV1beta1 := eq $versions.clusterAPI "v1beta1" }}
  {{- $strategy := $settings.rolloutStrategy }}
  {{- $budget := and (ne $strategy.type "OnDelete") (omit $strategy.rollingUpdate "deletePolicy") }}
  {{- $pins := $settings.pinnedNames }}
  {{- $pinnedTemplates := and $pins (list ($pins.machineTemplate).name ($pins.bootstrapTemplate).name | compact) }}
---
apiVersion: cluster.x-k8s.io/{{ $versions.clusterAPI }}
kind: MachineDeployment
metadata:
  name: {{ toJson .objectName }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- template "nodemill.groupLabels" . }}
  {{- if or .isKept $pinnedTemplates $settings.autoscale }}
  annotations:
    {{- if .isKept }}
      {{- template "nodemill.keptAnnotations" $release }}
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
  {{- if $isV1beta1 }}
  strategy:
    type: {{ toJson $strategy.type }}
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
      type: {{ toJson $strategy.type }}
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
  selector:
    matchLabels:
      {{- range $label, $value := .selectorLabels }}
      {{ toJson $label }}: {{ toJson $value }}
      {{- end }}
  template:
    metadata:
      labels:
        {{- /* If a label is set twice, the selector wins, and then nodeLabels. */}}
        {{- range $label, $value := .selectorLabels }}
        {{ toJson $label }}: {{ toJson $value }}
        {{- end }}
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
      {{- with include "nodemill.text" $settings.failureDomain }}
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
      {{- if $isV1beta1 }}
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
