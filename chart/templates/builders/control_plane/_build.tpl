{{/* Prints the KubeadmControlPlane, in the chosen version. It is always kept, since only its Cluster may delete it. */}}
{{- define "nodemill.kubeadmControlPlane" }}
  {{- $release := .release }}
  {{- $settings := .settings }}
  {{- $versions := $release.settings.apiVersions }}
  {{- $remediation := $settings.remediationStrategy }}
  {{- $labels := merge (omit .selectorLabels) .syncedLabels }}
  {{- if not $settings.healthCheck.enabled }}
    {{- $_ := set $labels "virt.dev/no-health-check" "true" }}
  {{- end }}
  {{- template "nodemill.convertControlPlaneConfig" . }}
---
apiVersion: controlplane.cluster.x-k8s.io/{{ $versions.clusterAPI }}
kind: KubeadmControlPlane
metadata:
  name: {{ toJson .objectName }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- .labelLines }}
  annotations:
    {{- $release.keptAnnotationLines }}
    {{- with (($settings.pinnedNames).machineTemplate).name }}
    virt.dev/pinned-templates: {{ toJson . }}
    {{- end }}
    {{- with include "nodemill.text" $settings.rebuild }}
    virt.dev/rebuild: {{ toJson . }}
    {{- end }}
    {{- with .revision }}
    virt.dev/revision: {{ toJson . }}
    {{- end }}
spec:
  version: {{ print "v" .version | toJson }}
  replicas: {{ int64 $settings.machineCount }}
  machineTemplate:
    metadata:
      labels:{{ template "nodemill.value" (list $release $labels 6) }}
  {{- if eq $versions.clusterAPI "v1beta1" }}
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/{{ $versions.openstack }}
      kind: OpenStackMachineTemplate
      name: {{ toJson .machine.name }}
    nodeDrainTimeout: {{ include "nodemill.spelled" $settings.nodeDrainTimeout | toJson }}
    nodeVolumeDetachTimeout: {{ include "nodemill.spelled" $settings.nodeVolumeDetachTimeout | toJson }}
    nodeDeletionTimeout: {{ include "nodemill.spelled" $settings.nodeDeletionTimeout | toJson }}
  rolloutStrategy:{{ template "nodemill.value" (list $release $settings.rolloutStrategy 2) }}
  {{- with $settings.certificatesExpiryDays }}
  rolloutBefore:
    certificatesExpiryDays: {{ toJson . }}
  {{- end }}
  remediationStrategy:
    maxRetry: {{ toJson $remediation.maxRetry }}
    retryPeriod: {{ include "nodemill.spelled" $remediation.retryPeriod | toJson }}
    minHealthyPeriod: {{ include "nodemill.spelled" $remediation.minHealthyPeriod | toJson }}
  {{- else }}
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: {{ toJson .machine.name }}
      deletion:
        nodeDrainTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeDrainTimeout }}
        nodeVolumeDetachTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeVolumeDetachTimeout }}
        nodeDeletionTimeoutSeconds: {{ template "nodemill.seconds" $settings.nodeDeletionTimeout }}
  rollout:
    strategy:{{ template "nodemill.value" (list $release $settings.rolloutStrategy 4) }}
    {{- with $settings.certificatesExpiryDays }}
    before:
      certificatesExpiryDays: {{ toJson . }}
    {{- end }}
  remediation:
    maxRetry: {{ toJson $remediation.maxRetry }}
    retryPeriodSeconds: {{ template "nodemill.seconds" $remediation.retryPeriod }}
    minHealthyPeriodSeconds: {{ template "nodemill.seconds" $remediation.minHealthyPeriod }}
  {{- end }}
  {{- with .config }}
  kubeadmConfigSpec:{{ template "nodemill.value" (list $release . 2) }}
  {{- end }}
{{- end }}

{{/* Converts the control plane's .config to the chosen version, in place. */}}
{{- define "nodemill.convertControlPlaneConfig" }}
  {{- $config := .config }}
  {{- $apiServer := dig "clusterConfiguration" "apiServer" dict $config }}
  {{- $hasTimeout := hasKey $apiServer "timeoutForControlPlane" }}
  {{- if eq .release.settings.apiVersions.clusterAPI "v1beta2" }}
    {{- range $path := .release.frozen.flags }}
      {{- $owner := dict "in" $config "path" (initial $path) }}
      {{- template "nodemill.lookup" $owner }}
      {{- with index ($owner.out | default dict) (last $path) }}
        {{- $flags := list }}
        {{- range $flag, $value := . }}
          {{- $flags = append $flags (dict "name" $flag "value" $value) }}
        {{- end }}
        {{- $_ := set $owner.out (last $path) $flags }}
      {{- end }}
    {{- end }}
    {{- if $hasTimeout }}
      {{- $seconds := include "nodemill.seconds" $apiServer.timeoutForControlPlane | atoi }}
      {{- $moved := dict "timeouts" (dict "controlPlaneComponentHealthCheckSeconds" $seconds) }}
      {{- template "nodemill.combine" (list $config (dict "initConfiguration" $moved "joinConfiguration" $moved)) }}
      {{- $_ := unset $apiServer "timeoutForControlPlane" }}
      {{- template "nodemill.compact" $config.clusterConfiguration }}
      {{- template "nodemill.compact" $config }}
    {{- end }}
  {{- else if $hasTimeout }}
    {{- $_ := set $apiServer "timeoutForControlPlane" (include "nodemill.spelled" $apiServer.timeoutForControlPlane) }}
  {{- end }}
{{- end }}
