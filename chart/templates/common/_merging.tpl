{{/*
Merges .override over .base into .out, changing neither. Maps merge, and all else replaces.
A null inherits, or removes the entry when .removes is set, as it is inside the keys of .removesInside.
*/}}
{{- define "nodemill.merge" }}
  {{- $merged := omit .base }}
  {{- range $key, $value := .override }}
    {{- if kindIs "map" $value }}
      {{- $removes := or $.removes (has $key $.removesInside) }}
      {{- $inherited := index $.base $key }}
      {{- $inner := dict "base" (kindIs "map" $inherited | ternary $inherited dict) "override" $value "removes" $removes }}
      {{- template "nodemill.merge" $inner }}
      {{- $_ := set $merged $key $inner.out }}
    {{- else if ne $value nil }}
      {{- $_ := set $merged $key $value }}
    {{- else if $.removes }}
      {{- $_ := unset $merged $key }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "out" $merged }}
{{- end }}

{{/* Removes the fields of a dict that are unset. false and 0 are set. */}}
{{- define "nodemill.compact" }}
  {{- range $key, $value := . }}
    {{- if not (or $value (has (kindOf $value) (list "bool" "float64" "int64" "int"))) }}
      {{- $_ := unset $ $key }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Copies .in to .out without unset and .implied fields. Lists keep their entries, since ports: [{}] is a port. */}}
{{- define "nodemill.prune" }}
  {{- $pruned := .in }}
  {{- if kindIs "map" .in }}
    {{- $pruned = dict }}
    {{- range $key, $value := .in }}
      {{- if not (deepEqual $value (index $.implied $key)) }}
        {{- $inner := dict "in" $value "implied" $.implied }}
        {{- template "nodemill.prune" $inner }}
        {{- $_ := set $pruned $key $inner.out }}
      {{- end }}
    {{- end }}
    {{- template "nodemill.compact" $pruned }}
  {{- else if kindIs "slice" .in }}
    {{- $pruned = list }}
    {{- range .in }}
      {{- $inner := dict "in" . "implied" $.implied }}
      {{- template "nodemill.prune" $inner }}
      {{- $pruned = append $pruned $inner.out }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "out" $pruned }}
{{- end }}
