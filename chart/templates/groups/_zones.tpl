{{/* Sets the group's .zones: its failureDomains as text. */}}
{{- define "nodemill.checkZones" }}
  {{- $messages := .release.messages }}
  {{- $zones := list }}
  {{- range .settings.failureDomains }}
    {{- $zone := include "nodemill.text" . }}
    {{- if has $zone $zones }}
      {{- printf $messages.repeatedZone $.name $zone | fail }}
    {{- end }}
    {{- $zones = append $zones $zone }}
  {{- end }}
  {{- if include "nodemill.text" .settings.failureDomain }}
    {{- printf $messages.bothSet .name "failureDomain" "failureDomains" | fail }}
  {{- else if and (rest $zones) (gt (len .name) 53) }}
    {{- printf $messages.longZonedName .name | fail }}
  {{- end }}
  {{- $_ := set . "zones" $zones }}
{{- end }}

{{/*
A MachineDeployment has one zone, so such a group becomes several in the release's .groups.
Each has its place in the list as .zone, and all use the first one's templates.
*/}}
{{- define "nodemill.splitByZone" }}
  {{- $whole := omit . }}
  {{- $count := len .zones }}
  {{- range $index, $zone := .zones }}
    {{- $own := $index | ne 0 | ternary (omit $whole) $ }}
    {{- range list "minimum" "maximum" }}
      {{- $_ := div (sub (add (index $whole .) $count -1) $index) $count | set $own . }}
    {{- end }}
    {{- $_ := set (set $own "zone" $index) "failureDomain" $zone }}
    {{- $_ := set $own "isKept" (and $own.settings.deletionProtection (gt $own.maximum 0)) }}
    {{- if $index }}
      {{- template "nodemill.nameZone" $own }}
      {{- template "nodemill.checkZoneSelector" (list $ $own) }}
      {{- $_ := set $.release.groups $own.name $own }}
    {{- end }}
    {{- $_ := append ($.pools | default list) $own | set $ "pools" }}
  {{- end }}
{{- end }}

{{- define "nodemill.nameZone" }}
  {{- $slug := regexReplaceAll "[^A-Za-z0-9]+" .failureDomain "-" | lower | trimAll "-" }}
  {{- if ne $slug .failureDomain }}
    {{- $slug = print $slug "-" (sha256sum .failureDomain | trunc 8) | trimPrefix "-" }}
  {{- end }}
  {{- $templates := pick (.settings.pinnedNames | default dict) "machineTemplate" "bootstrapTemplate" }}
  {{- $_ := set . "settings" (set (omit .settings) "pinnedNames" $templates) }}
  {{- $_ := set . "objectName" (include "nodemill.shorten" (list (print .release.cluster "-" .name "-" $slug) 63)) }}
  {{- /* No group of the values has a dot. */}}
  {{- $_ := set . "name" (include "nodemill.shorten" (list (print .name "." $slug) 63)) }}
{{- end }}

{{/* Takes the first zone's group, and another's. */}}
{{- define "nodemill.checkZoneSelector" }}
  {{- $first := index . 0 }}
  {{- $other := index . 1 }}
  {{- template "nodemill.selectorLabels" $first }}
  {{- template "nodemill.selectorLabels" $other }}
  {{- $labels := merge dict $other.selectorLabels $other.syncedLabels }}
  {{- if not $other.settings.healthCheck.enabled }}
    {{- $_ := set $labels "virt.dev/no-health-check" "true" }}
  {{- end }}
  {{- $matches := true }}
  {{- range $label, $value := $first.selectorLabels }}
    {{- $matches = and $matches (deepEqual (index $labels $label) $value) }}
  {{- end }}
  {{- if $matches }}
    {{- printf $first.release.messages.sharedSelector $first.name | fail }}
  {{- end }}
{{- end }}
