{{/* Prints a scalar as text. Numbers go through JSON, because Go would print 1000000 from a values file as 1e+06. */}}
{{- define "nodemill.text" }}
  {{- if kindIs "string" . }}
    {{- . }}
  {{- else if ne . nil }}
    {{- $json := toJson . }}
    {{- eq $json "-0" | ternary "0" $json }}
  {{- end }}
{{- end }}
