{{/* These refuse what the chosen API versions cannot express, so that no conversion drops a field. */}}
{{- define "nodemill.checkMachineVersion" }}
  {{- $version := .release.settings.apiVersions.openstack }}
  {{- $refusal := .release.messages.unconvertible }}
  {{- if eq $version "v1alpha6" }}
    {{- range $key, $path := .release.keys.missingInV1alpha6 }}
      {{- $field := dict "in" $.machineSpec "path" $path }}
      {{- template "nodemill.lookup" $field }}
      {{- if $field.out }}
        {{- printf $refusal $.name $key "OpenStack v1alpha6" | fail }}
      {{- end }}
    {{- end }}
    {{- if and .machineSpec.rootVolume (not .machineSpec.rootVolume.availabilityZone) }}
      {{- printf $refusal .name "a root volume without a zone" "OpenStack v1alpha6" | fail }}
    {{- end }}
    {{- range .ports.own }}
      {{- if hasKey . "propagateUplinkStatus" }}
        {{- printf $refusal $.name "a port with propagateUplinkStatus" "OpenStack v1alpha6" | fail }}
      {{- end }}
      {{- range .fixedIPs }}
        {{- if not .subnet }}
          {{- printf $refusal $.name "a fixed IP without a subnet" "OpenStack v1alpha6" | fail }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- else if eq $version "v1beta2" }}
    {{- range .machineSpec.serverMetadata }}
      {{- if not .value }}
        {{- printf $refusal $.name "an empty value in machineMetadata" "OpenStack v1beta2" | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
