{{/* Sets the group's .machineSpec, in v1beta1 form: all that a machine template's checksum covers. */}}
{{- define "nodemill.machineSpec" }}
  {{- $settings := .settings }}
  {{- template "nodemill.shared" (list . "extraSpec" $settings.machineSpec) }}
  {{- $spec := omit .extraSpec }}
  {{- $_ := set . "machineSpec" $spec }}

  {{- with include "nodemill.text" $settings.machineFlavor }}
    {{- if $spec.flavorID }}
      {{- printf $.release.messages.bothSet $.name "machineFlavor" "machineSpec.flavorID" | fail }}
    {{- end }}
    {{- $_ := set $spec "flavor" . }}
  {{- else }}
    {{- if not $spec.flavorID }}
      {{- printf .release.messages.noFlavor .name | fail }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.image" . }}
  {{- template "nodemill.shared" (list . "disks" $settings.machineRootVolume $settings.additionalBlockDevices) }}
  {{- range $field, $value := .disks }}
    {{- $_ := set $spec $field $value }}
  {{- end }}

  {{- with include "nodemill.text" $settings.machineSSHKeyName }}
    {{- $_ := set $spec "sshKeyName" . }}
  {{- end }}
  {{- /* Only the config drive tells a machine which disk is which. */}}
  {{- if or $settings.machineConfigDrive $spec.additionalBlockDevices }}
    {{- $_ := set $spec "configDrive" true }}
  {{- end }}
  {{- template "nodemill.shared" (list . "ports" $settings.machineNetworking) }}
  {{- with concat .ports.fromNetworks .ports.own }}
    {{- $_ := set $spec "ports" . }}
  {{- end }}
  {{- with include "nodemill.text" $settings.serverGroupId }}
    {{- if $spec.serverGroup }}
      {{- printf $.release.messages.bothSet $.name "serverGroupId" "machineSpec.serverGroup" | fail }}
    {{- end }}
    {{- $_ := set $spec "serverGroup" (dict "id" .) }}
  {{- end }}
  {{- with $settings.machineMetadata }}
    {{- $items := list }}
    {{- range $key, $value := . }}
      {{- $items = append $items (dict "key" $key "value" (include "nodemill.text" $value)) }}
    {{- end }}
    {{- $_ := set $spec "serverMetadata" $items }}
  {{- end }}
{{- end }}

{{/* Sets the group's .extraSpec: its normalized machineSpec key, with the credentials. */}}
{{- define "nodemill.extraSpec" }}
  {{- $pruned := dict "in" (.settings.machineSpec | default dict) "implied" .release.keys.impliedFields }}
  {{- template "nodemill.prune" $pruned }}
  {{- $extra := $pruned.out }}
  {{- $identity := merge ($extra.identityRef | default dict) (dict "name" .release.credentialsSecret "cloudName" "openstack") }}
  {{- $_ := set $extra "identityRef" $identity }}
  {{- template "nodemill.selectors" (list .release $extra "securityGroups") }}
  {{- template "nodemill.tagList" (list $extra "tags") }}
  {{- with ($extra.image).filter }}
    {{- template "nodemill.tagList" (list . "tags") }}
  {{- end }}
  {{- if not $extra.trunk }}
    {{- $_ := unset $extra "trunk" }}
  {{- end }}
  {{- template "nodemill.compact" $extra }}
  {{- $_ := set . "extraSpec" $extra }}
{{- end }}

{{- define "nodemill.image" }}
  {{- $image := dict }}
  {{- with include "nodemill.text" .settings.machineImageId }}
    {{- $image = dict "id" . }}
  {{- else }}
    {{- template "nodemill.shared" (list . "imageName" .settings.machineImage .version) }}
    {{- with .imageName }}
      {{- $image = dict "filter" (dict "name" .) }}
    {{- end }}
  {{- end }}
  {{- $own := .machineSpec.image }}
  {{- if not (or $image $own) }}
    {{- printf .release.messages.noImage .name | fail }}
  {{- else if not $own }}
    {{- $_ := set .machineSpec "image" $image }}
  {{- else if $image }}
    {{- printf .release.messages.bothSet .name "machineImage or machineImageId" "machineSpec.image" | fail }}
  {{- else if gt (len $own) 1 }}
    {{- printf .release.messages.bothSet .name "machineSpec.image.filter" "machineSpec.image.imageRef" | fail }}
  {{- end }}
{{- end }}

{{/* Sets the group's .disks: the rootVolume and the additionalBlockDevices of its machine spec. */}}
{{- define "nodemill.disks" }}
  {{- $spec := dict }}
  {{- $_ := set . "disks" $spec }}
  {{- with .settings.machineRootVolume }}
    {{- if .diskSize }}
      {{- $volume := dict "in" . }}
      {{- template "nodemill.volume" $volume }}
      {{- $_ := set $spec "rootVolume" (set $volume.out "sizeGiB" .diskSize) }}
    {{- end }}
  {{- end }}
  {{- range $name, $given := .settings.additionalBlockDevices }}
    {{- $volume := dict "in" $given }}
    {{- template "nodemill.volume" $volume }}
    {{- $storage := dict "type" ($given.type | default "Volume") }}
    {{- if not $given.size }}
      {{- printf $.release.messages.noDiskSize $.name $name | fail }}
    {{- else if and (eq $name "root") $spec.rootVolume }}
      {{- printf $.release.messages.rootDevice $.name | fail }}
    {{- else if eq $storage.type "Volume" }}
      {{- with $volume.out }}
        {{- $_ := set $storage "volume" . }}
      {{- end }}
    {{- else if or $volume.out.type ($volume.out.availabilityZone).name $given.retain }}
      {{- printf $.release.messages.localVolume $.name $name | fail }}
    {{- end }}
    {{- $device := dict "name" $name "sizeGiB" $given.size "storage" $storage }}
    {{- if $given.retain }}
      {{- $_ := set $device "retain" true }}
    {{- end }}
    {{- $_ := set $spec "additionalBlockDevices" (append ($spec.additionalBlockDevices | default list) $device) }}
  {{- end }}
{{- end }}

{{/* Sets .out to the type and zone of the volume .in. */}}
{{- define "nodemill.volume" }}
  {{- $zone := include "nodemill.text" .in.availabilityZone }}
  {{- $volume := dict
    "availabilityZone" (empty $zone | ternary (dict "from" "Machine") (dict "from" "Name" "name" $zone))
    "type" (include "nodemill.text" .in.volumeType)
  }}
  {{- if deepEqual .in.availabilityZone false }}
    {{- $_ := unset $volume "availabilityZone" }}
  {{- end }}
  {{- template "nodemill.compact" $volume }}
  {{- $_ := set . "out" $volume }}
{{- end }}
