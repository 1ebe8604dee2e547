{{/*
Takes a group, a name, and inputs. Runs the template of that name, which sets the group's field of the same name.
The result is reused for all groups with equal inputs, so the inputs must include every group value that it reads.
*/}}
{{- define "nodemill.shared" }}
  {{- $group := index . 0 }}
  {{- $name := index . 1 }}
  {{- $key := toJson (slice . 1) }}
  {{- if hasKey $group.release.shared $key }}
    {{- $_ := set $group $name (index $group.release.shared $key) }}
  {{- else }}
    {{- include (print "nodemill." $name) $group }}
    {{- $_ := set $group.release.shared $key (index $group $name) }}
  {{- end }}
{{- end }}

{{/* As nodemill.shared, for a template that prints. */}}
{{- define "nodemill.sharedText" }}
  {{- $known := (index . 0).release.shared }}
  {{- $key := toJson (slice . 1) }}
  {{- if not (hasKey $known $key) }}
    {{- $_ := include (print "nodemill." (index . 1)) (index . 0) | set $known $key }}
  {{- end }}
  {{- index $known $key }}
{{- end }}
