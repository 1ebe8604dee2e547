{{/* Resolves a group that Cluster API runs. */}}
{{- define "nodemill.resolveClusterAPI" }}
  {{- template "nodemill.shared" (list (set . "needsVersion" true) "version" .settings.kubernetesVersion true) }}
  {{- template "nodemill.size" . }}
  {{- template "nodemill.checkLimits" . }}
  {{- template "nodemill.shared" (list . "checkBudgets" .settings.rolloutStrategy .settings.healthCheck.enabled .settings.healthCheck.spec.nodeStartupTimeout) }}

  {{- template "nodemill.machineSpec" . }}
  {{- template "nodemill.checkMachineVersion" . }}
  {{- template "nodemill.template" (list . "machine" (dict "template" (dict "spec" .machineSpec))) }}

  {{- template "nodemill.labels" . }}
  {{- template "nodemill.bootstrapInputs" . }}
  {{- template "nodemill.kubeletArgs" . }}
  {{- template "nodemill.checkBootstrapVersion" . }}
  {{- template "nodemill.template" (list . "bootstrap" .publicInputs) }}
  {{- with .settings.pinnedNames }}
    {{- template "nodemill.pinned" (list $.machine .machineTemplate) }}
    {{- template "nodemill.pinned" (list $.bootstrap .bootstrapTemplate) }}
  {{- end }}
{{- end }}
