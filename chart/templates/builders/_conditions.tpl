{{/* Takes a health check's conditions, whether to spell timeouts as durations, and an indent. Prints them as a list. */}}
{{- define "nodemill.conditions" }}
  {{- $isSpelled := index . 1 }}
  {{- $indent := repeat (index . 2) " " }}
  {{- range index . 0 }}
{{ $indent }}- type: {{ toJson .type }}
    {{- /* YAML reads an unquoted False as a boolean. */}}
{{ $indent }}  status: {{ toString .status | title | toJson }}
    {{- if $isSpelled }}
{{ $indent }}  timeout: {{ include "nodemill.spelled" .timeout | toJson }}
    {{- else }}
{{ $indent }}  timeoutSeconds: {{ template "nodemill.seconds" .timeout }}
    {{- end }}
  {{- end }}
{{- end }}
