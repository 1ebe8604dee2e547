{{/* Sets .out to what the list of keys .path leads to from .in, or to nil. */}}
{{- define "nodemill.lookup" }}
  {{- $_ := set . "out" .in }}
  {{- range .path }}
    {{- $_ := set $ "out" (index (kindIs "map" $.out | ternary $.out dict) .) }}
  {{- end }}
{{- end }}

{{/* Sets .out to .in without any of .paths, and .found to the keys that stood there. */}}
{{- define "nodemill.withoutPaths" }}
  {{- $_ := set (set . "out" .in) "found" list }}
  {{- range .paths }}
    {{- if hasKey $.in (index . 0) }}
      {{- $_ := set $ "out" (omit $.out) }}
      {{- template "nodemill.strip" (dict "tree" $.out "path" . "trail" "" "call" $) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Removes .path from .tree, copying the maps below. An empty value is removed too, but is not added to .found. */}}
{{- define "nodemill.strip" }}
  {{- $step := first .path }}
  {{- range $key, $value := eq $step "*" | ternary (omit .tree) (pick .tree $step) }}
    {{- if eq (len $.path) 1 }}
      {{- $_ := unset $.tree $key }}
      {{- if $value }}
        {{- $_ := set $.call "found" (append $.call.found (print $.trail $key)) }}
      {{- end }}
    {{- else if kindIs "map" $value }}
      {{- $inner := dict "tree" (omit $value) "path" (rest $.path) "trail" (print $.trail $key ".") "call" $.call }}
      {{- template "nodemill.strip" $inner }}
      {{- $_ := set $.tree $key $inner.tree }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes a dict, a key and a value. Sets the key, or removes it if the value is empty. */}}
{{- define "nodemill.setUnlessEmpty" }}
  {{- $_ := unset (index . 0) (index . 1) }}
  {{- with index . 2 }}
    {{- $_ := set (index $ 0) (index $ 1) . }}
  {{- end }}
{{- end }}
