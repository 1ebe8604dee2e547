{{/* Converts the conditions .in to .out, with their timeouts in seconds, or else .spelled as durations. */}}
{{- define "nodemill.conditions" }}
  {{- $conditions := list }}
  {{- range .in }}
    {{- /* YAML reads an unquoted False as a boolean. */}}
    {{- $condition := dict "type" .type "status" (toString .status | title) }}
    {{- if $.spelled }}
      {{- $_ := set $condition "timeout" (include "nodemill.spelled" .timeout) }}
    {{- else }}
      {{- $_ := set $condition "timeoutSeconds" (include "nodemill.seconds" .timeout | atoi) }}
    {{- end }}
    {{- $conditions = append $conditions $condition }}
  {{- end }}
  {{- $_ := set . "out" $conditions }}
{{- end }}
