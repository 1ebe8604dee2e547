{{/* Sets the group's .version, without v. It may be empty unless the group .needsVersion. */}}
{{- define "nodemill.version" }}
  {{- $given := include "nodemill.text" .settings.kubernetesVersion }}
  {{- $_ := set . "version" (trimPrefix "v" $given) }}
  {{- if and (not $given) .needsVersion }}
    {{- printf .release.messages.noVersion .name | fail }}
  {{- else if and $given (not (regexMatch .release.tables.patterns.version .version)) }}
    {{- printf .release.messages.partialVersion .name $given | fail }}
  {{- end }}
{{- end }}

{{/* Sets the group's .minimum and .maximum number of machines, and whether it .isKept after it leaves the values. */}}
{{- define "nodemill.size" }}
  {{- $settings := .settings }}
  {{- if $settings.autoscale }}
    {{- range list "machineCountMin" "machineCountMax" }}
      {{- if not (hasKey $settings .) }}
        {{- printf $.release.messages.noBound $.name . | fail }}
      {{- end }}
    {{- end }}
    {{- $_ := set . "minimum" (int64 $settings.machineCountMin) }}
    {{- $_ := set . "maximum" (int64 $settings.machineCountMax) }}
    {{- if gt .minimum .maximum }}
      {{- printf .release.messages.crossedBounds .name (toString .minimum) (toString .maximum) | fail }}
    {{- end }}
  {{- else if hasKey $settings "machineCount" }}
    {{- $_ := set . "minimum" (int64 $settings.machineCount) }}
    {{- $_ := set . "maximum" .minimum }}
  {{- else if and .hasVNodes (.release.root.Values.nodeGroupDefaults).autoscale }}
    {{- printf .release.messages.autoscaledVNodes .name | fail }}
  {{- else }}
    {{- printf .release.messages.noCount .name | fail }}
  {{- end }}
  {{- $_ := set . "isKept" (and $settings.deletionProtection (gt .maximum 0)) }}
{{- end }}

{{- define "nodemill.checkBudgets" }}
  {{- $strategy := .settings.rolloutStrategy }}
  {{- $budget := $strategy.rollingUpdate }}
  {{- $noneUnavailable := or (not $budget.maxUnavailable) (deepEqual $budget.maxUnavailable "0%") }}
  {{- if and $noneUnavailable (eq $strategy.type "RollingUpdate") }}
    {{- if or (not $budget.maxSurge) (deepEqual $budget.maxSurge "0%") }}
      {{- printf .release.messages.noBudget .name | fail }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.checkStartupTimeout" . }}
{{- end }}

{{- define "nodemill.checkStartupTimeout" }}
  {{- if .settings.healthCheck.enabled }}
    {{- $startup := include "nodemill.seconds" .settings.healthCheck.spec.nodeStartupTimeout | atoi }}
    {{- if and $startup (lt $startup 30) }}
      {{- printf .release.messages.shortStartup .name | fail }}
    {{- end }}
  {{- end }}
{{- end }}
