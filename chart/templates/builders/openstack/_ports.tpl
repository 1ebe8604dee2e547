{{/* Takes a dict and one of its fields, a list of tags or text with commas. Makes it a sorted list. */}}
{{- define "nodemill.tagList" }}
  {{- $fields := index . 0 }}
  {{- $field := index . 1 }}
  {{- with $tags := index $fields $field }}
    {{- if kindIs "string" $tags }}
      {{- $tags = regexSplit " *, *" (trimAll " " $tags) -1 | compact }}
    {{- end }}
    {{- $_ := set $fields $field (uniq $tags | sortAlpha) }}
  {{- end }}
{{- end }}

{{/* Turns the selector .in, of any spelling, into .out: {id} or {filter}, or empty if nothing is selected. */}}
{{- define "nodemill.selector" }}
  {{- $rules := .release.tables.selectors }}
  {{- template "nodemill.selectorFields" (set . "fields" dict) }}
  {{- if .fields.id }}
    {{- $_ := set . "out" (pick .fields "id") }}
  {{- else }}
    {{- range $rules.tagFields }}
      {{- template "nodemill.tagList" (list $.fields .) }}
    {{- end }}
    {{- template "nodemill.compact" .fields }}
    {{- $_ := set . "out" (empty .fields | ternary dict (dict "filter" .fields)) }}
  {{- end }}
{{- end }}

{{/* Collects the fields of .in, and of the filters nested in it, in .fields. */}}
{{- define "nodemill.selectorFields" }}
  {{- with $given := .in }}
    {{- range $name, $value := omit $given "filter" }}
      {{- range $current, $older := $.release.tables.selectors.olderSpellings }}
        {{- $name = eq $name $older | ternary $current $name }}
      {{- end }}
      {{- $_ := set $.fields $name $value }}
    {{- end }}
    {{- template "nodemill.selectorFields" (dict "in" $given.filter "fields" $.fields "release" $.release) }}
  {{- end }}
{{- end }}

{{/* Takes the release, a dict and one of its fields, a list of selectors. Converts them to v1beta1's form and sorts them. */}}
{{- define "nodemill.selectors" }}
  {{- $byJson := dict }}
  {{- range index (index . 1) (index . 2) }}
    {{- $selector := dict "in" . "release" (index $ 0) }}
    {{- template "nodemill.selector" $selector }}
    {{- $_ := set $byJson (toRawJson $selector.out) $selector.out }}
  {{- end }}
  {{- $selectors := list }}
  {{- range omit $byJson "{}" }}
    {{- $selectors = append $selectors . }}
  {{- end }}
  {{- $_ := set (index . 1) (index . 2) $selectors }}
{{- end }}

{{/* Sets the group's .ports: .fromNetworks has those that machineNetworking.networks stands for, and .own the rest. */}}
{{- define "nodemill.ports" }}
  {{- $networking := dict "in" (.settings.machineNetworking | default dict) "implied" .release.keys.impliedFields }}
  {{- template "nodemill.prune" $networking }}
  {{- $fromNetworks := list }}
  {{- range $network := $networking.out.networks }}
    {{- range $subnet := $network.subnets | default (list dict) }}
      {{- $port := dict "network" (dict "id" $network.uuid "filter" $network.filter) }}
      {{- if or $subnet $network.fixedIP }}
        {{- $address := dict "subnet" (dict "id" $subnet.uuid "filter" $subnet.filter) "ipAddress" $network.fixedIP }}
        {{- $_ := set $port "fixedIPs" (list $address) }}
      {{- end }}
      {{- $fromNetworks = append $fromNetworks $port }}
    {{- end }}
  {{- end }}
  {{- $own := $networking.out.ports | default list }}
  {{- range concat $fromNetworks $own }}
    {{- template "nodemill.port" (list $ .) }}
  {{- end }}
  {{- $_ := set . "ports" (dict "fromNetworks" $fromNetworks "own" $own) }}
{{- end }}

{{/* Takes a group and a port. Converts the port to v1beta1's form, in place. */}}
{{- define "nodemill.port" }}
  {{- $group := index . 0 }}
  {{- $port := index . 1 }}
  {{- $network := dict "in" $port.network "release" $group.release }}
  {{- template "nodemill.selector" $network }}
  {{- $_ := set $port "network" $network.out }}
  {{- range $address := $port.fixedIPs }}
    {{- $subnet := dict "in" $address.subnet "release" $group.release }}
    {{- template "nodemill.selector" $subnet }}
    {{- template "nodemill.compact" (set $address "subnet" $subnet.out) }}
  {{- end }}
  {{- template "nodemill.selectors" (list $group.release $port "securityGroups") }}
  {{- template "nodemill.tagList" (list $port "tags") }}
  {{- if and $port.securityGroups $port.disablePortSecurity }}
    {{- printf $group.release.messages.openPort $group.name | fail }}
  {{- end }}
  {{- template "nodemill.compact" $port }}
{{- end }}
