{{/*
Takes a group, the name of a template that sets the group's field of that name, and all that this template reads.
Runs it once for all groups with the same input, which is most of them.
*/}}
{{- define "nodemill.shared" }}
  {{- $group := index . 0 }}
  {{- $name := index . 1 }}
  {{- $key := toJson (slice . 1) }}
  {{- if hasKey $group.site.shared $key }}
    {{- $_ := set $group $name (index $group.site.shared $key) }}
  {{- else }}
    {{- include (print "nodemill." $name) $group }}
    {{- $_ := set $group.site.shared $key (index $group $name) }}
  {{- end }}
{{- end }}
