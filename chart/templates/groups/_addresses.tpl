{{/*
Static addresses. A range is a dict: .first and .last are text that sorts as the addresses do, .size is how many it
holds, .holder names it in messages, and it has either .ipv4, its first address as a number, or .ipv6, its only one.
Long sequences are dicts whose keys sort in order, since append copies the whole list each time.
*/}}

{{/* Sets the group's .ranges. */}}
{{- define "nodemill.readStaticIPs" }}
  {{- $ranges := dict }}
  {{- $available := 0 }}
  {{- range .settings.staticIPs }}
    {{- $range := dict "text" . "holder" (printf "'%s' of node group '%s'" . $.name) "release" $.release }}
    {{- template "nodemill.readRange" $range }}
    {{- if not $range.size }}
      {{- printf $.release.messages.badAddress $.name . | fail }}
    {{- end }}
    {{- $_ := set $ranges (len $ranges | printf "%08d") $range }}
    {{- $available = add $available $range.size }}
  {{- end }}
  {{- if and $ranges (lt $available .maximum) }}
    {{- $entries := join ", " .settings.staticIPs }}
    {{- printf .release.messages.tooFewAddresses .name (toString .maximum) $entries (toString $available) | fail }}
  {{- end }}
  {{- $_ := set . "ranges" $ranges }}
{{- end }}

{{/* Sets the release's .reservations, which are the normalized reservedIPs, and their .reserved ranges. */}}
{{- define "nodemill.readReservations" }}
  {{- $reservations := dict }}
  {{- $ranges := dict }}
  {{- range .settings.reservedIPs }}
    {{- $range := dict "text" .ipAddress "holder" (printf "'%s' of reservedIPs" .ipAddress) "release" $ }}
    {{- template "nodemill.readRange" $range }}
    {{- if or (not $range.size) (contains "-" .ipAddress) }}
      {{- printf $.messages.badReservation .ipAddress | fail }}
    {{- end }}
    {{- $reservation := dict "ipAddress" (include "nodemill.addressAt" (list $range 0)) }}
    {{- with .hwAddress }}
      {{- $_ := set $reservation "hwAddress" (lower .) }}
    {{- end }}
    {{- $_ := set $reservations (len $reservations | printf "%08d") $reservation }}
    {{- $_ := set $ranges (len $ranges | printf "%08d") $range }}
  {{- end }}
  {{- $_ := set (set . "reservations" $reservations) "reserved" $ranges }}
{{- end }}

{{/* Parses .text and adds the fields of a range to the same dict. Invalid text leaves .size unset or 0. */}}
{{- define "nodemill.readRange" }}
  {{- $ends := splitList "-" .text }}
  {{- $numbers := list }}
  {{- range $ends }}
    {{- if regexMatch $.release.tables.patterns.ipv4 (trimAll " " .) }}
      {{- $number := 0 }}
      {{- range trimAll " " . | splitList "." }}
        {{- $number = add (mul $number 256) (atoi .) }}
      {{- end }}
      {{- $numbers = append $numbers $number }}
    {{- end }}
  {{- end }}
  {{- if and (eq (len $numbers) (len $ends)) (le (len $ends) 2) }}
    {{- $_ := set . "ipv4" (first $numbers) }}
    {{- $_ := set . "first" (printf "4%08x" (first $numbers)) }}
    {{- $_ := set . "last" (printf "4%08x" (last $numbers)) }}
    {{- $_ := set . "size" (sub (last $numbers) (first $numbers) | add1 | max 0) }}
  {{- else }}
    {{- template "nodemill.readIPv6" . }}
  {{- end }}
{{- end }}

{{- define "nodemill.readIPv6" }}
  {{- $text := trimAll " " .text | lower }}
  {{- $run := "[0-9a-f]{1,4}(:[0-9a-f]{1,4})*" }}
  {{- $given := regexFindAll "[0-9a-f]+" $text -1 | len }}
  {{- $isFull := and (eq $given 8) (regexMatch (printf "^%s$" $run) $text) }}
  {{- if or $isFull (and (lt $given 8) (regexMatch (printf "^(%s)?::(%s)?$" $run $run) $text)) }}
    {{- $digits := "" }}
    {{- $spelled := ":" }}
    {{- range replace "::" (print ":" (repeat (sub 8 $given | int) "0:")) $text | splitList ":" | compact }}
      {{- $digits = print $digits (trunc -4 (print "000" .)) }}
      {{- $spelled = print $spelled (regexReplaceAll "^0+" . "" | default "0") ":" }}
    {{- end }}
    {{- /* The first of the longest runs of two or more zeros becomes "::", as RFC 5952 has it. */}}
    {{- range untilStep 8 1 -1 }}
      {{- $zeros := print ":" (repeat . "0:") }}
      {{- if and (contains $zeros $spelled) (not (contains "::" $spelled)) }}
        {{- $halves := splitn $zeros 2 $spelled }}
        {{- $spelled = print $halves._0 "::" $halves._1 }}
      {{- end }}
    {{- end }}
    {{- /* Kubernetes refuses IPv4-mapped addresses such as ::ffff:a00:1. One could also hide a duplicate. */}}
    {{- if not (hasPrefix "00000000000000000000ffff" $digits) }}
      {{- $_ := set . "ipv6" (regexReplaceAll "([^:]):$" (regexReplaceAll "^:([^:])" $spelled "$1") "$1") }}
      {{- $_ := set (set (set . "first" (print "6" $digits)) "last" (print "6" $digits)) "size" 1 }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes a range and an offset into it. Prints that address. */}}
{{- define "nodemill.addressAt" }}
  {{- with (index . 0).ipv6 }}
    {{- . }}
  {{- else }}
    {{- $number := add (index . 0).ipv4 (index . 1) }}
    {{- div $number 16777216 }}.{{ mod (div $number 65536) 256 }}.{{ mod (div $number 256) 256 }}.{{ mod $number 256 }}
  {{- end }}
{{- end }}

{{/* Takes a group and a slot. Prints the slot's locally administered MAC. Changing this formula replaces machines. */}}
{{- define "nodemill.macAddress" }}
  {{- $group := index . 0 }}
  {{- $digest := printf "%s/%s/%s/%d" $group.release.namespace $group.release.cluster $group.name (index . 1) | sha256sum }}
  {{- printf "02:%s:%s:%s:%s:%s" (substr 0 2 $digest) (substr 2 4 $digest) (substr 4 6 $digest) (substr 6 8 $digest) (substr 8 10 $digest) }}
{{- end }}

{{/* Refuses an IP or MAC address that the release's groups and reservations give twice. */}}
{{- define "nodemill.checkAddresses" }}
  {{- $sorted := dict }}
  {{- template "nodemill.sortRanges" (list $sorted .reserved) }}
  {{- $macs := dict }}
  {{- range .reservations }}
    {{- $_ := set $macs (.hwAddress | default "") "reservedIPs" }}
  {{- end }}
  {{- range $group := .groups }}
    {{- with .ranges }}
      {{- template "nodemill.sortRanges" (list $sorted .) }}
      {{- range $group.slots }}
        {{- $holder := printf "slot %d of node group '%s'" .number $group.name }}
        {{- if hasKey $macs .own.macAddress }}
          {{- printf $.messages.repeatedMAC .own.macAddress (index $macs .own.macAddress) $holder | fail }}
        {{- end }}
        {{- $_ := set $macs .own.macAddress $holder }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- $previous := dict "last" "" }}
  {{- range $sorted }}
    {{- if le .first $previous.last }}
      {{- printf $.messages.overlap .holder $previous.holder | fail }}
    {{- end }}
    {{- $previous = . }}
  {{- end }}
{{- end }}

{{/* Takes a dict and ranges, and adds each under a key that sorts by its addresses. */}}
{{- define "nodemill.sortRanges" }}
  {{- $sorted := index . 0 }}
  {{- range index . 1 }}
    {{- $_ := set $sorted (print .first .last .holder (len $sorted)) . }}
  {{- end }}
{{- end }}
