{{/* Takes a name and a limit. Prints the name, or if it is too long, its start and a hash of the whole. */}}
{{- define "nodemill.shorten" }}
  {{- $name := index . 0 }}
  {{- $limit := index . 1 }}
  {{- if le (len $name) $limit }}
    {{- $name }}
  {{- else }}
    {{- trunc (sub $limit 9 | int) $name | trimAll "-." }}-{{ sha256sum $name | trunc 8 }}
  {{- end }}
{{- end }}
