{{/* Prints the group's MachineHealthCheck. It is not kept, or healthCheck.enabled: false would do nothing under Helm. */}}
{{- define "nodemill.healthCheck" }}
  {{- $release := .release }}
---
apiVersion: cluster.x-k8s.io/{{ $release.settings.apiVersions.clusterAPI }}
kind: MachineHealthCheck
metadata:
  name: {{ or (.settings.pinnedNames).machineHealthCheck .objectName | toJson }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- .labelLines }}
spec:
  clusterName: {{ toJson $release.cluster }}
  selector:
    matchLabels:
      {{- .selectorLines }}
    {{- /* Argo CD never prunes a check, because its Cluster owns it. So a group without one labels its Machines out of reach. */}}
    matchExpressions:
    - key: virt.dev/no-health-check
      operator: DoesNotExist
  {{- template "nodemill.sharedText" (list . "healthConditions" .settings.healthCheck.spec) }}
{{- end }}

{{- define "nodemill.healthConditions" }}
  {{- $release := .release }}
  {{- $given := .settings.healthCheck.spec }}
  {{- if eq $release.settings.apiVersions.clusterAPI "v1beta1" }}
  nodeStartupTimeout: {{ include "nodemill.spelled" $given.nodeStartupTimeout | toJson }}
  {{- with $given.unhealthyConditions }}
  unhealthyConditions:
    {{- template "nodemill.conditions" (list . true 2) }}
  {{- end }}
  {{- with $given.unhealthyMachineConditions }}
  unhealthyMachineConditions:
    {{- template "nodemill.conditions" (list . true 2) }}
  {{- end }}
  {{- $others := omit $given "nodeStartupTimeout" "unhealthyConditions" "unhealthyMachineConditions" }}
  {{- template "nodemill.compact" $others }}
  {{- template "nodemill.fields" (list $release $others 2) }}
  {{- else }}
  checks:
    nodeStartupTimeoutSeconds: {{ template "nodemill.seconds" $given.nodeStartupTimeout }}
    {{- with $given.unhealthyConditions }}
    unhealthyNodeConditions:
      {{- template "nodemill.conditions" (list . false 4) }}
    {{- end }}
    {{- with $given.unhealthyMachineConditions }}
    unhealthyMachineConditions:
      {{- template "nodemill.conditions" (list . false 4) }}
    {{- end }}
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: {{ toJson $given.maxUnhealthy }}
      {{- with $given.unhealthyRange }}
      unhealthyInRange: {{ toJson . }}
      {{- end }}
    {{- with $given.remediationTemplate }}
    templateRef:{{ template "nodemill.value" (list $release . 4) }}
    {{- end }}
  {{- end }}
{{- end }}
