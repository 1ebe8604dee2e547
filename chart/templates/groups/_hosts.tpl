{{/* Sets the group's .slotHosts, which is empty on the default host. Checksums cover them, so these rules never change. */}}
{{- define "nodemill.slotHosts" }}
  {{- $messages := .release.messages }}
  {{- $first := .settings.hosts | default list }}
  {{- $added := .settings.addedHosts | default list }}
  {{- $offered := .release.settings.drivers.libvirt.hosts | default dict }}
  {{- $hosts := list }}
  {{- $active := dict }}
  {{- range $index, $host := concat $first $added }}
    {{- if not (hasKey $offered $host) }}
      {{- printf $messages.unknownHost $.name $host | fail }}
    {{- else if not (has $host $hosts | or (empty $first)) }}
      {{- $hosts = append $hosts $host }}
    {{- else if ge $index (len $first) }}
      {{- printf $messages.notAddedHost $.name $host | fail }}
    {{- end }}
    {{- if eq ((index $offered $host).state | default "active") "active" }}
      {{- $_ := set $active $host true }}
    {{- end }}
  {{- end }}

  {{- $placed := list }}
  {{- /* By added host, and under "" for the last rule: how many slots each host has so far. */}}
  {{- $counts := dict }}
  {{- range append $added "" }}
    {{- $_ := set $counts . dict }}
  {{- end }}
  {{- range $slot := until (empty $first | ternary 0 (int .maximum)) }}
    {{- if not $active }}
      {{- printf $messages.noActiveHost $.name | fail }}
    {{- end }}
    {{- $own := index $first (mod $slot (len $first)) }}
    {{- /* A new host takes each slot whose own host has more so far than it does. */}}
    {{- range $new := $added }}
      {{- $has := index $counts $new }}
      {{- $own = gt (int (index $has $own)) (int (index $has $new)) | ternary $new $own }}
      {{- $_ := set $has $own (index $has $own | add1) }}
    {{- end }}
    {{- /* The other hosts take the slots of one that is not active in turn. */}}
    {{- if not (hasKey $active $own) }}
      {{- $has := index $counts "" }}
      {{- $turn := int (index $has $own) }}
      {{- $_ := set $has $own (add1 $turn) }}
      {{- $others := without $hosts $own }}
      {{- range $step := until (len $others) }}
        {{- if not (hasKey $active $own) }}
          {{- $own = index $others (mod (add $turn $step) (len $others)) }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- $placed = append $placed $own }}
  {{- end }}
  {{- $_ := set . "slotHosts" $placed }}
{{- end }}
