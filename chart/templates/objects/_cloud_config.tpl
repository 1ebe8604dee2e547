{{/* Prints cloud-config with one line of JSON for each entry. Both engines write the same bytes, and it diffs well. */}}
{{- define "nodemill.userData" }}
  {{- $text := "#cloud-config\n" }}
  {{- range $key, $value := . }}
    {{- if kindIs "slice" $value }}
      {{- $text = print $text $key ":\n" }}
      {{- range $value }}
        {{- $text = print $text (include "nodemill.listEntry" .) "\n" }}
      {{- end }}
    {{- else }}
      {{- $text = print $text $key ": " (toRawJson $value) "\n" }}
    {{- end }}
  {{- end }}
  {{- /* This header makes cloud-init fill in variables such as local_hostname, as it does under Cluster API. */}}
  {{- if contains "{{" $text }}{{ "## template: jinja\n" }}{{ end }}
  {{- $text }}
{{- end }}

{{- define "nodemill.listEntry" }}
  {{- if and (kindIs "map" .) (toRawJson . | contains "{{") }}
    {{- $lead := "- " }}
    {{- range $field, $value := . }}
      {{- print $lead $field ": " (include "nodemill.scalar" (list $value "    ")) }}
      {{- $lead = "\n  " }}
    {{- end }}
  {{- else }}
    {{- print "- " (include "nodemill.scalar" (list . "  ")) }}
  {{- end }}
{{- end }}

{{/* Takes a value and an indent. Jinja goes in a block, unescaped, because cloud-init expands it before parsing the YAML. */}}
{{- define "nodemill.scalar" }}
  {{- $value := index . 0 }}
  {{- if and (kindIs "string" $value) (contains "{{" $value) (not (regexMatch "[\r\x1b\u2028\u2029]" $value)) }}
    {{- $header := hasSuffix "\n" $value | ternary "|2+" "|2-" }}
    {{- $text := trimSuffix "\n" $value }}
    {{- print $header "\n" $text | replace "\n" (print "\n" (index . 1)) }}
    {{- /* Jinja drops the line break after a tag. */}}
    {{- hasSuffix "%}" $text | ternary "\n" "" }}
  {{- else }}
    {{- toRawJson $value }}
  {{- end }}
{{- end }}
