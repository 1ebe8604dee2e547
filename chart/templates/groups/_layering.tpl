{{/*
Sets the group's .settings: its .overrides over those of the defaults that its driver has a use for.
Sets .unusable to the keys of its own that the driver has no use for.
*/}}
{{- define "nodemill.settings" }}
  {{- $site := .site }}
  {{- $driver := coalesce .overrides.driver ($site.root.Values.nodeGroupDefaults).driver $site.defaults.nodeGroupDefaults.driver }}
  {{- template "nodemill.shared" (list (set . "driver" $driver) "driverDefaults" $driver) }}
  {{- $own := dict "in" .overrides "paths" .driverDefaults.unusablePaths }}
  {{- template "nodemill.withoutPaths" $own }}
  {{- $merge := dict "base" .driverDefaults.settings "override" $own.out "tables" $site.tables }}
  {{- template "nodemill.mergeGroup" $merge }}
  {{- $_ := set (set . "settings" $merge.out) "unusable" $own.found }}
{{- end }}

{{/* Sets the group's .driverDefaults: the .settings that its .driver starts from, and the .unusablePaths. */}}
{{- define "nodemill.driverDefaults" }}
  {{- $tables := .site.tables }}
  {{- $values := .site.root.Values }}
  {{- $paths := list }}
  {{- range $key, $drivers := $tables.usedBy }}
    {{- if not (has $.driver $drivers) }}
      {{- $paths = append $paths (splitList "." $key) }}
    {{- end }}
  {{- end }}
  {{- $inherited := dict }}
  {{- range $tables.inheritedKeys }}
    {{- $_ := set $inherited . (index $values .) }}
  {{- end }}

  {{- $ours := .site.defaults.nodeGroupDefaults }}
  {{- if ne .driver "clusterapi" }}
    {{- $ours = set (omit $ours) "kubeadmConfigSpec" dict }}
  {{- end }}
  {{- $settings := dict }}
  {{- range list $ours $inherited ($values.nodeGroupDefaults | default dict) }}
    {{- $usable := dict "in" . "paths" $paths }}
    {{- template "nodemill.withoutPaths" $usable }}
    {{- $merge := dict "base" $settings "override" $usable.out "tables" $tables }}
    {{- template "nodemill.mergeGroup" $merge }}
    {{- $settings = $merge.out }}
  {{- end }}
  {{- $_ := set . "driverDefaults" (dict "settings" $settings "unusablePaths" $paths) }}
{{- end }}

{{/* Sets the site's .mentionedDrivers: each that the values name anywhere, as it may run a group that is gone. */}}
{{- define "nodemill.mentionedDrivers" }}
  {{- $values := .root.Values }}
  {{- $default := ($values.nodeGroupDefaults).driver }}
  {{- $mentioned := dict }}
  {{- range list $default ($values.controller).defaultDriver | compact }}
    {{- $_ := set $mentioned . true }}
  {{- end }}
  {{- range $name, $given := $values.drivers }}
    {{- if kindIs "map" $given }}
      {{- $_ := set $mentioned $name true }}
    {{- end }}
  {{- end }}
  {{- range $values.nodeGroups }}
    {{- $_ := set $mentioned (coalesce .driver $default $.defaults.nodeGroupDefaults.driver) true }}
  {{- end }}
  {{- $_ := set . "mentionedDrivers" $mentioned }}
{{- end }}

{{- define "nodemill.refuseUnusable" }}
  {{- if has "autoscale" .unusable }}
    {{- printf .site.messages.autoscaledVNodes .name | fail }}
  {{- else if .unusable }}
    {{- printf .site.messages.notForDriver .name (first .unusable) .driver | fail }}
  {{- end }}
{{- end }}

{{/* As nodemill.merge, but a level's choice of image, flavor or server group wins, however the inherited one is written. */}}
{{- define "nodemill.mergeGroup" }}
  {{- $superseded := list }}
  {{- range $key, $value := .override }}
    {{- if and $value (hasKey $.tables.supersedes $key) }}
      {{- $superseded = concat $superseded (index $.tables.supersedes $key) }}
    {{- end }}
  {{- end }}
  {{- range $key, $fields := pick .override "gpus" "machineSpec" }}
    {{- range $field, $value := $fields }}
      {{- if $value }}
        {{- $superseded = concat $superseded (dig (print $key "." $field) list $.tables.supersedes) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $inherited := dict "in" .base "paths" $superseded }}
  {{- template "nodemill.withoutPaths" $inherited }}
  {{- template "nodemill.merge" (set (set . "base" $inherited.out) "removesInside" .tables.nullRemovesInside) }}
{{- end }}
