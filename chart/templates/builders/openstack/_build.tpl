{{/* Prints the group's OpenStackMachineTemplate: its v1beta1 machine spec, written in the chosen version. */}}
{{- define "nodemill.machineTemplate" }}
  {{- $version := .release.settings.apiVersions.openstack }}
  {{- $call := dict "group" . "spec" .machineSpec }}
  {{- if eq $version "v1alpha6" }}
    {{- template "nodemill.machineToV1alpha6" $call }}
  {{- else if eq $version "v1beta2" }}
    {{- template "nodemill.machineToV1beta2" $call }}
  {{- end }}
  {{- $object := dict
    "apiVersion" (print "infrastructure.cluster.x-k8s.io/" $version)
    "kind" "OpenStackMachineTemplate"
    "spec" (dict "template" (dict "spec" $call.spec))
  }}
  {{- template "nodemill.templateObject" (dict "group" . "template" .machine "object" $object) }}
{{- end }}

{{/* Replaces .spec by its v1beta2 form. */}}
{{- define "nodemill.machineToV1beta2" }}
  {{- $spec := omit .spec "flavorID" "ports" }}
  {{- with .spec.flavorID }}
    {{- $_ := set $spec "flavor" (dict "id" .) }}
  {{- else }}
    {{- $_ := set $spec "flavor" (dict "filter" (dict "name" .spec.flavor)) }}
  {{- end }}
  {{- range $port := .spec.ports }}
    {{- if hasKey $port "disablePortSecurity" }}
      {{- $port = set (omit $port "disablePortSecurity") "enablePortSecurity" (not $port.disablePortSecurity) }}
    {{- end }}
    {{- $_ := set $spec "ports" (append ($spec.ports | default list) $port) }}
  {{- end }}
  {{- $_ := set . "spec" $spec }}
{{- end }}

{{/* Replaces .spec by its v1alpha6 form. */}}
{{- define "nodemill.machineToV1alpha6" }}
  {{- $given := .spec }}
  {{- $tables := .group.release.tables }}
  {{- $rootVolume := dict
    "diskSize" ($given.rootVolume).sizeGiB
    "volumeType" ($given.rootVolume).type
    "availabilityZone" (($given.rootVolume).availabilityZone).name
  }}
  {{- template "nodemill.compact" $rootVolume }}
  {{- $metadata := dict }}
  {{- range $given.serverMetadata }}
    {{- $_ := set $metadata .key .value }}
  {{- end }}
  {{- $networks := list }}
  {{- range .group.ports.fromNetworks }}
    {{- $networks = include "nodemill.v1alpha6Network" (list $tables .) | fromJson | append $networks }}
  {{- end }}
  {{- $ports := list }}
  {{- range .group.ports.own }}
    {{- $ports = include "nodemill.v1alpha6Port" (list $tables .) | fromJson | append $ports }}
  {{- end }}

  {{- $spec := dict
    "identityRef" (dict "kind" "Secret" "name" $given.identityRef.name)
    "cloudName" $given.identityRef.cloudName
    "image" ($given.image.filter).name
    "imageUUID" $given.image.id
    "rootVolume" $rootVolume
    "networks" $networks
    "ports" $ports
    "securityGroups" (include "nodemill.uuidsOrFilters" (list $tables $given.securityGroups) | fromJsonArray)
    "serverGroupID" ($given.serverGroup).id
    "serverMetadata" $metadata
  }}
  {{- range $field, $value := pick $given "configDrive" "flavor" "sshKeyName" "tags" "trunk" }}
    {{- $_ := set $spec $field $value }}
  {{- end }}
  {{- template "nodemill.compact" $spec }}
  {{- $_ := set . "spec" $spec }}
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
  {{- $port := omit $given "hostID" "securityGroups" }}
  {{- $addresses := list }}
  {{- range $given.fixedIPs }}
    {{- $subnet := include "nodemill.flatFilter" (list $tables .subnet) | fromJson }}
    {{- $addresses = append $addresses (set (omit .) "subnet" $subnet) }}
  {{- end }}
  {{- $profile := dict }}
  {{- range $flag, $_ := $given.profile }}
    {{- $profile = merge $profile (index $tables.bindingProfiles $flag) }}
  {{- end }}
  {{- $groups := include "nodemill.uuidsOrFilters" (list $tables $given.securityGroups) | fromJsonArray }}
  {{- $_ := set $port "network" (include "nodemill.flatFilter" (list $tables $given.network) | fromJson) }}
  {{- $_ := set $port "fixedIPs" $addresses }}
  {{- $_ := set $port "hostId" $given.hostID }}
  {{- $_ := set $port "profile" $profile }}
  {{- $_ := set $port "securityGroupFilters" $groups }}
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
