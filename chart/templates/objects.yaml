{{- /*
The one entry point, so that each group is resolved once.

The folders beside this file mirror the renderer's packages of the same names. A template cannot return data, so it sets
its result on the dict that it is given: on the release, on the group, or as "out" on a dict made for the call.
*/}}
{{- $facts := .Files.Get "files/facts.json" | fromJson }}
{{- $release := dict
  "root" $
  "name" .Release.Name
  "namespace" .Release.Namespace
  "defaults" (.Files.Get "defaults.yaml" | fromYaml)
  "keys" $facts.keys
  "tables" $facts.tables
  "limits" $facts.limits
  "messages" $facts.messages
  "generated" $facts.bootstrap
  "shared" dict
  "hostDevices" dict
}}
{{- template "nodemill.release" $release }}
{{- template "nodemill.nodeSetup" $release }}
{{- template "nodemill.groups" $release }}
{{- if $release.settings.enabled }}
  {{- template "nodemill.metadataLines" $release }}
  {{- if $release.settings.controller.enabled }}
    {{- template "nodemill.mentionedDrivers" $release }}
    {{- template "nodemill.controllerSettings" $release }}
  {{- end }}
  {{- if $release.managesMachines }}
    {{- template "nodemill.secrets" $release }}
    {{- if $release.policy }}
      {{- template "nodemill.policyConfigMap" $release }}
    {{- end }}
    {{- if or $release.reservations $release.hasVNodes $release.controllerRunsVNodes }}
      {{- template "nodemill.vnodePolicies" $release }}
      {{- template "nodemill.reservedAllocation" $release }}
    {{- end }}
    {{- $inUse := dict (toString $release.settings.controller.defaultDriver) true }}
    {{- range $release.groups }}
      {{- $_ := set $inUse .driver true }}
    {{- end }}
    {{- if and $inUse.kwok $release.settings.drivers.kwok.stages }}
      {{- template "nodemill.kwokStages" $release }}
    {{- end }}
  {{- end }}
  {{- if and $release.settings.controller.enabled (or $release.managesMachines $release.jobTypes) }}
    {{- template "nodemill.controller" $release }}
  {{- end }}
  {{- if $release.jobTypes }}
    {{- template "nodemill.gpuJobPolicy" $release }}
  {{- end }}
  {{- if hasKey $release "hyperConverged" }}
    {{- template "nodemill.hyperConverged" $release }}
  {{- end }}
  {{- with $release.controlPlane }}
    {{- if not .machine.isPinned }}
      {{- template "nodemill.machineTemplate" . }}
    {{- end }}
    {{- template "nodemill.openStackCluster" $release }}
    {{- template "nodemill.selectorLabels" . }}
    {{- template "nodemill.kubeadmControlPlane" . }}
    {{- template "nodemill.cluster" . }}
    {{- if $release.settings.autoscaler.enabled }}
      {{- template "nodemill.autoscaler" $release }}
    {{- end }}
    {{- if .settings.healthCheck.enabled }}
      {{- template "nodemill.healthCheck" . }}
    {{- end }}
  {{- end }}
  {{- range $release.groups }}
    {{- if .hasVNodes }}
      {{- template "nodemill.allocation" . }}
      {{- template "nodemill.cloudInitConfigMap" . }}
      {{- template "nodemill.vnodes" . }}
      {{- template "nodemill.vnodeGroup" . }}
    {{- else }}
      {{- if not (or .zone .machine.isPinned) }}
        {{- template "nodemill.machineTemplate" . }}
      {{- end }}
      {{- if not (or .zone .bootstrap.isPinned) }}
        {{- template "nodemill.bootstrapTemplate" . }}
      {{- end }}
      {{- template "nodemill.selectorLabels" . }}
      {{- template "nodemill.machineDeployment" . }}
      {{- if .settings.healthCheck.enabled }}
        {{- template "nodemill.healthCheck" . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
