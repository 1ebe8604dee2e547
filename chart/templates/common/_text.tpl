{{/* Prints a scalar where text is expected. JSON spells a number the same from a file and from --set. */}}
{{- define "nodemill.text" }}
  {{- if kindIs "string" . }}
    {{- . }}
  {{- else if ne . nil }}
    {{- $json := toJson . }}
    {{- eq $json "-0" | ternary "0" $json }}
  {{- end }}
{{- end }}
