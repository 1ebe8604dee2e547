{{/* Prints the group's OpenStackMachineTemplate. Its checksum covers the v1beta1 spec, and the other versions convert that. */}}
{{- define "nodemill.machineTemplate" }}
  {{- $release := .release }}
  {{- $version := $release.settings.apiVersions.openstack }}
---
apiVersion: infrastructure.cluster.x-k8s.io/{{ $version }}
kind: OpenStackMachineTemplate
metadata:
  name: {{ toJson .machine.name }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- .labelLines }}
  annotations:
    {{ $release.prefix }}/template-checksum: {{ toJson .machine.checksum }}
    {{- $release.templateAnnotationLines }}
spec:
  template:
    spec:
      {{- if eq $version "v1alpha6" }}
        {{- template "nodemill.v1alpha6Machine" . }}
      {{- else if eq $version "v1beta2" }}
        {{- template "nodemill.v1beta2Machine" . }}
      {{- else }}
        {{- template "nodemill.value" (list $release .machineSpec 4) }}
      {{- end }}
{{- end }}

{{/* Prints the fields of the group's machine spec in v1beta2's form. */}}
{{- define "nodemill.v1beta2Machine" }}
  {{- $release := .release }}
  {{- $spec := .machineSpec }}
  {{- $ports := list }}
  {{- range $port := $spec.ports }}
    {{- if hasKey $port "disablePortSecurity" }}
      {{- $port = set (omit $port "disablePortSecurity") "enablePortSecurity" (not $port.disablePortSecurity) }}
    {{- end }}
    {{- $ports = append $ports $port }}
  {{- end }}
      flavor:
        {{- with $spec.flavorID }}
        id: {{ toJson . }}
        {{- else }}
        filter:
          name: {{ toJson $spec.flavor }}
        {{- end }}
      {{- with $ports }}
      ports:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- template "nodemill.fields" (list $release (omit $spec "flavor" "flavorID" "ports") 6) }}
{{- end }}

{{/* Prints the fields of the group's machine spec in v1alpha6's form. Those that it lacks have been refused already. */}}
{{- define "nodemill.v1alpha6Machine" }}
  {{- $release := .release }}
  {{- $tables := $release.tables }}
  {{- $spec := .machineSpec }}
  {{- $networks := list }}
  {{- range .ports.fromNetworks }}
    {{- $networks = include "nodemill.v1alpha6Network" (list $tables .) | fromJson | append $networks }}
  {{- end }}
  {{- $ports := list }}
  {{- range .ports.own }}
    {{- $ports = include "nodemill.v1alpha6Port" (list $tables .) | fromJson | append $ports }}
  {{- end }}
      cloudName: {{ toJson $spec.identityRef.cloudName }}
      identityRef:
        kind: Secret
        name: {{ toJson $spec.identityRef.name }}
      {{- with ($spec.image.filter).name }}
      image: {{ toJson . }}
      {{- end }}
      {{- with $spec.image.id }}
      imageUUID: {{ toJson . }}
      {{- end }}
      {{- with $spec.rootVolume }}
      rootVolume:
        diskSize: {{ toJson .sizeGiB }}
        {{- with .type }}
        volumeType: {{ toJson . }}
        {{- end }}
        {{- with .availabilityZone.name }}
        availabilityZone: {{ toJson . }}
        {{- end }}
      {{- end }}
      {{- with $networks }}
      networks:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- with $ports }}
      ports:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- with $spec.securityGroups }}
      {{- $groups := include "nodemill.uuidsOrFilters" (list $tables .) | fromJsonArray }}
      securityGroups:{{ template "nodemill.value" (list $release $groups 6) }}
      {{- end }}
      {{- with ($spec.serverGroup).id }}
      serverGroupID: {{ toJson . }}
      {{- end }}
      {{- with $spec.serverMetadata }}
      serverMetadata:
        {{- range . }}
        {{ toJson .key }}: {{ toJson .value }}
        {{- end }}
      {{- end }}
      {{- $others := omit $spec "identityRef" "image" "ports" "rootVolume" "securityGroups" "serverGroup" "serverMetadata" }}
      {{- template "nodemill.fields" (list $release $others 6) }}
{{- end }}

{{/* This and those below take the tables and a v1beta1 value, and print its v1alpha6 form as JSON. */}}
{{- define "nodemill.v1alpha6Network" }}
  {{- $tables := index . 0 }}
  {{- $port := index . 1 }}
  {{- $network := include "nodemill.uuidsOrFilters" (list $tables (list $port.network)) | fromJsonArray | first }}
  {{- range $port.fixedIPs }}
    {{- $_ := set $network "fixedIP" .ipAddress }}
    {{- $_ := include "nodemill.uuidsOrFilters" (list $tables (compact (list .subnet))) | fromJsonArray | set $network "subnets" }}
  {{- end }}
  {{- template "nodemill.compact" $network }}
  {{- toJson $network }}
{{- end }}

{{- define "nodemill.v1alpha6Port" }}
  {{- $tables := index . 0 }}
  {{- $given := index . 1 }}
  {{- $addresses := list }}
  {{- range $given.fixedIPs }}
    {{- $subnet := include "nodemill.flatFilter" (list $tables .subnet) | fromJson }}
    {{- $addresses = append $addresses (set (omit .) "subnet" $subnet) }}
  {{- end }}
  {{- $profile := dict }}
  {{- range $flag, $isSet := $given.profile }}
    {{- $profile = merge $profile (index $tables.bindingProfiles $flag) }}
  {{- end }}
  {{- $port := omit $given "hostID" "securityGroups" }}
  {{- range $field, $value := dict
    "network" (include "nodemill.flatFilter" (list $tables $given.network) | fromJson)
    "fixedIPs" $addresses
    "hostId" $given.hostID
    "profile" $profile
    "securityGroupFilters" (include "nodemill.uuidsOrFilters" (list $tables $given.securityGroups) | fromJsonArray)
  }}
    {{- $_ := set $port $field $value }}
  {{- end }}
  {{- template "nodemill.compact" $port }}
  {{- toJson $port }}
{{- end }}

{{- define "nodemill.uuidsOrFilters" }}
  {{- $converted := list }}
  {{- range $selector := index . 1 }}
    {{- $entry := dict "uuid" ($selector).id }}
    {{- if ($selector).filter }}
      {{- $_ := set $entry "filter" (include "nodemill.flatFilter" (list (index $ 0) $selector) | fromJson) }}
    {{- end }}
    {{- template "nodemill.compact" $entry }}
    {{- $converted = append $converted $entry }}
  {{- end }}
  {{- toJson $converted }}
{{- end }}

{{- define "nodemill.flatFilter" }}
  {{- $older := (index . 0).selectors.olderSpellings }}
  {{- $selector := index . 1 | default dict }}
  {{- $flat := dict }}
  {{- range $name, $value := $selector.filter | default $selector }}
    {{- $_ := set $flat (dig $name $name $older) (kindIs "slice" $value | ternary (join "," $value) $value) }}
  {{- end }}
  {{- toJson $flat }}
{{- end }}
