{{/* Prints the group's MachineHealthCheck. It is not kept, or healthCheck.enabled: false would do nothing under Helm. */}}
{{- define "nodemill.healthCheck" }}
  {{- template "nodemill.shared" (list . "healthChecks" .settings.healthCheck.spec) }}
  {{- $spec := set (omit .healthChecks) "clusterName" .release.cluster }}
  {{- $object := dict
    "apiVersion" (print "cluster.x-k8s.io/" .release.settings.apiVersions.clusterAPI)
    "kind" "MachineHealthCheck"
    "spec" (set $spec "selector" (dict "matchLabels" .selectorLabels))
  }}
  {{- template "nodemill.groupObject" (dict "group" . "name" (.settings.pinnedNames).machineHealthCheck "object" $object) }}
{{- end }}

{{/* Sets the group's .healthChecks: the fields of a MachineHealthCheck's spec for its healthCheck.spec. */}}
{{- define "nodemill.healthChecks" }}
  {{- $isV1beta1 := eq .release.settings.apiVersions.clusterAPI "v1beta1" }}
  {{- $spec := omit .settings.healthCheck.spec }}
  {{- range $key := list "unhealthyConditions" "unhealthyMachineConditions" }}
    {{- $conditions := dict "in" (index $spec $key) "spelled" $isV1beta1 }}
    {{- template "nodemill.conditions" $conditions }}
    {{- $_ := set $spec $key $conditions.out }}
  {{- end }}

  {{- if $isV1beta1 }}
    {{- $_ := set $spec "nodeStartupTimeout" (include "nodemill.spelled" $spec.nodeStartupTimeout) }}
  {{- else }}
    {{- $checks := dict
      "nodeStartupTimeoutSeconds" (include "nodemill.seconds" $spec.nodeStartupTimeout | atoi)
      "unhealthyNodeConditions" $spec.unhealthyConditions
      "unhealthyMachineConditions" $spec.unhealthyMachineConditions
    }}
    {{- $trigger := dict "unhealthyLessThanOrEqualTo" $spec.maxUnhealthy "unhealthyInRange" $spec.unhealthyRange }}
    {{- $remediation := dict "triggerIf" $trigger "templateRef" $spec.remediationTemplate }}
    {{- range list $checks $trigger $remediation }}
      {{- template "nodemill.compact" . }}
    {{- end }}
    {{- $spec = dict "checks" $checks "remediation" $remediation }}
  {{- end }}
  {{- template "nodemill.compact" $spec }}
  {{- $_ := set . "healthChecks" $spec }}
{{- end }}
