{{/* Takes the release. Refuses ranges of addresses that are malformed or that overlap. */}}
{{- define "nodemill.checkNetworks" }}
  {{- $given := list }}
  {{- range $purpose := list "pods" "services" }}
    {{- range $index, $text := (index $.settings.kubeNetwork $purpose).cidrBlocks }}
      {{- $given = append $given (dict "key" (printf "kubeNetwork.%s.cidrBlocks[%d]" $purpose $index) "cidr" $text) }}
    {{- end }}
  {{- end }}
  {{- range .infrastructure.managedSubnets }}
    {{- $given = append $given (dict "key" "clusterNetworking.internalNetwork.nodeCidr" "cidr" .cidr) }}
  {{- end }}
  {{- range $index, $network := $given }}
    {{- template "nodemill.readNetwork" (set $network "release" $) }}
    {{- range $earlier := slice $given 0 $index }}
      {{- if or (hasPrefix $earlier.bits $network.bits) (hasPrefix $network.bits $earlier.bits) }}
        {{- printf $.messages.networkOverlap (printf "%s (%s)" $earlier.key $earlier.cidr) (printf "%s (%s)" $network.key $network.cidr) | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes the release. CAPO drops an allowed range that it cannot read, and so a typo would lock its users out. */}}
{{- define "nodemill.checkAPIAddresses" }}
  {{- $given := pick .settings.apiServer "floatingIP" "fixedIP" }}
  {{- range $index, $text := .settings.apiServer.allowedCIDRs }}
    {{- $_ := set $given (printf "allowedCIDRs[%d]" $index) $text }}
  {{- end }}
  {{- range $key, $text := $given }}
    {{- if $text }}
      {{- template "nodemill.readNetwork" (dict "key" (print "apiServer." $key) "cidr" $text "release" $) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Sets the .bits that all addresses of the range .cidr start with, after their IP version. */}}
{{- define "nodemill.readNetwork" }}
  {{- $parts := splitList "/" .cidr }}
  {{- $length := last $parts | atoi }}
  {{- template "nodemill.readRange" (set . "text" (first $parts)) }}
  {{- $bits := "" }}
  {{- range .first | default "" | splitList "" | rest }}
    {{- $bits = print $bits (print "0x" . | int | printf "%04b") }}
  {{- end }}
  {{- if or (not $bits) (gt $length (len $bits)) }}
    {{- printf .release.messages.badNetwork .key .cidr | fail }}
  {{- end }}
  {{- $_ := set . "bits" (print (trunc 1 .first) (trunc $length $bits)) }}
{{- end }}
