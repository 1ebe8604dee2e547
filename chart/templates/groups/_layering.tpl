{{/*
Sets the group's .settings: its .overrides merged over the defaults. Defaults that its driver does not use are skipped.
Sets .unusable to the group's own keys that its driver does not use.
*/}}
{{- define "nodemill.settings" }}
  {{- $release := .release }}
  {{- $driver := coalesce .overrides.driver ($release.root.Values.nodeGroupDefaults).driver $release.defaults.nodeGroupDefaults.driver }}
  {{- template "nodemill.shared" (list (set . "driver" $driver) "driverDefaults" $driver) }}
  {{- $own := dict "in" .overrides "paths" .driverDefaults.unusablePaths }}
  {{- template "nodemill.withoutPaths" $own }}
  {{- $merge := dict "base" .driverDefaults.settings "override" $own.out "keys" $release.keys }}
  {{- template "nodemill.mergeGroup" $merge }}
  {{- $_ := set (set . "settings" $merge.out) "unusable" $own.found }}
{{- end }}

{{/* As nodemill.settings for the control plane, in which nodeGroupDefaults have no part. */}}
{{- define "nodemill.controlPlaneSettings" }}
  {{- $release := .release }}
  {{- template "nodemill.shared" (list . "driverDefaults" .driver) }}
  {{- $own := dict "in" ($release.root.Values.controlPlane | default dict) "paths" .driverDefaults.unusablePaths }}
  {{- template "nodemill.withoutPaths" $own }}
  {{- $settings := $release.clusterDefaults.controlPlane }}
  {{- range list .driverDefaults.inherited $own.out }}
    {{- $merge := dict "base" $settings "override" . "keys" $release.keys }}
    {{- template "nodemill.mergeGroup" $merge }}
    {{- $settings = $merge.out }}
  {{- end }}
  {{- $_ := set (set . "settings" $settings) "unusable" $own.found }}
{{- end }}

{{/* Sets the group's .driverDefaults: the .settings that its .driver starts from, the .inherited ones, and the .unusablePaths. */}}
{{- define "nodemill.driverDefaults" }}
  {{- $keys := .release.keys }}
  {{- $values := .release.root.Values }}
  {{- $paths := list }}
  {{- range $key, $drivers := $keys.usedBy }}
    {{- if not (has $.driver $drivers) }}
      {{- $paths = append $paths (splitList "." $key) }}
    {{- end }}
  {{- end }}
  {{- $inherited := dict }}
  {{- range $keys.inheritedKeys }}
    {{- $_ := set $inherited . (index $values .) }}
  {{- end }}

  {{- $ours := .release.defaults.nodeGroupDefaults }}
  {{- if ne .driver "clusterapi" }}
    {{- /* A VNodeGroup without maxUnhealthy has a limit that no number spells: 40 %, and at least one machine. */}}
    {{- $own := dict "in" $ours "paths" (list (list "healthCheck" "spec" "maxUnhealthy")) }}
    {{- template "nodemill.withoutPaths" $own }}
    {{- $ours = set $own.out "kubeadmConfigSpec" dict }}
  {{- end }}
  {{- $settings := dict }}
  {{- range list $ours $inherited ($values.nodeGroupDefaults | default dict) }}
    {{- $usable := dict "in" . "paths" $paths }}
    {{- template "nodemill.withoutPaths" $usable }}
    {{- $merge := dict "base" $settings "override" $usable.out "keys" $keys }}
    {{- template "nodemill.mergeGroup" $merge }}
    {{- $settings = $merge.out }}
  {{- end }}
  {{- $_ := set . "driverDefaults" (dict "settings" $settings "inherited" $inherited "unusablePaths" $paths) }}
{{- end }}

{{/* Sets the release's .mentionedDrivers: all that the values name. An unused one may still run a removed group's machines. */}}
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
    {{- printf .release.messages.autoscaledVNodes .name | fail }}
  {{- else if .unusable }}
    {{- printf .release.messages.notForDriver .name (first .unusable) .driver | fail }}
  {{- end }}
{{- end }}

{{/* As nodemill.merge, but a key also drops the inherited keys that it supersedes: machineImage drops machineImageId. */}}
{{- define "nodemill.mergeGroup" }}
  {{- $superseded := list }}
  {{- range $key, $others := .keys.supersedes }}
    {{- $path := splitList "." $key }}
    {{- /* Most rows fail this test, which is cheaper than the lookup. */}}
    {{- if hasKey $.override (first $path) }}
      {{- $own := dict "in" $.override "path" $path }}
      {{- template "nodemill.lookup" $own }}
      {{- if $own.out }}
        {{- $superseded = concat $superseded $others }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $inherited := dict "in" .base "paths" $superseded }}
  {{- template "nodemill.withoutPaths" $inherited }}
  {{- template "nodemill.merge" (set (set . "base" $inherited.out) "removesInside" .keys.nullRemovesInside) }}
{{- end }}
