{{/* Adds CPUs, memory, disks and interfaces to the group's .template, with every default spelled out. */}}
{{- define "nodemill.hardware" }}
  {{- range $kind, $devices := .settings.devices }}
    {{- $seen := dict }}
    {{- range $devices }}
      {{- if hasKey $seen .name }}
        {{- printf $.release.messages.repeatedDevice $.name $kind .name | fail }}
      {{- end }}
      {{- $_ := set $seen .name true }}
    {{- end }}
  {{- end }}
  {{- $cpu := .settings.cpu }}
  {{- $_ := set .template "cpu" ($cpu.dedicatedCpuPlacement | empty | ternary (omit $cpu "dedicatedCpuPlacement") $cpu) }}
  {{- template "nodemill.memory" . }}
  {{- range $key, $usual := .release.tables.vnodes.platform }}
    {{- if ne (index $.settings $key | default $usual) $usual }}
      {{- $_ := set $.template $key (index $.settings $key) }}
    {{- end }}
  {{- end }}
  {{- $_ := set .template "devices" dict }}
  {{- template "nodemill.domainDisks" . }}
  {{- template "nodemill.interfaces" . }}
  {{- template "nodemill.hostDevices" . }}
{{- end }}

{{/* Adds the group's memory. The amount is normalized, so that changing 8192Mi to 8Gi replaces no machine. */}}
{{- define "nodemill.memory" }}
  {{- $quantity := .settings.memory.guest }}
  {{- $amount := trimAll "MGTi" $quantity }}
  {{- $unit := index .release.tables.quantityUnits (trimPrefix $amount $quantity) }}
  {{- $hundredthsPerMiB := 104857600 }}
  {{- $mebibytes := div (mul (mulf $amount 100) $unit | add $hundredthsPerMiB -1) $hundredthsPerMiB }}
  {{- $memory := dict "guest" (mod $mebibytes 1024 | empty | ternary (print (div $mebibytes 1024) "Gi") (print $mebibytes "Mi")) }}
  {{- with (.settings.memory.hugepages).pageSize }}
    {{- if mod $mebibytes (index $.release.tables.vnodes.pageMebibytes .) }}
      {{- printf $.release.messages.oddHugePages $.name $memory.guest . | fail }}
    {{- end }}
    {{- $_ := set $memory "hugepages" (dict "pageSize" .) }}
  {{- end }}
  {{- $_ := set .template "memory" $memory }}
{{- end }}

{{/* Adds the devices to pass through: the GPUs first, then devices.hostDevices. */}}
{{- define "nodemill.hostDevices" }}
  {{- $devices := list }}
  {{- if and .settings.gpus.count (eq .driver "libvirt") }}
    {{- if not .card }}
      {{- printf .release.messages.noGpuSelector .name | fail }}
    {{- end }}
    {{- $devices = list (set (omit .card) "count" .settings.gpus.count) }}
  {{- end }}
  {{- range .settings.devices.hostDevices }}
    {{- $devices = append $devices (dict "name" .name "count" (.count | default 1) "pciSelector" (lower .pciSelector)) }}
  {{- end }}
  {{- range $devices }}
    {{- $_ := set $.template.devices "hostDevices" $devices }}
    {{- $_ := set $.release.hostDevices (or .pciSelector .mediatedType) true }}
  {{- end }}
{{- end }}

{{/* Adds the disks: the root disk first, then the others sorted by name. */}}
{{- define "nodemill.domainDisks" }}
  {{- $defaults := .release.tables.vnodes }}
  {{- $blockDevices := .settings.additionalBlockDevices | default dict }}
  {{- $root := $defaults.rootDisk.name }}
  {{- $sizes := dict }}
  {{- $buses := dict }}
  {{- range $index, $disk := .settings.devices.disks }}
    {{- if and (eq $index 0) (not (hasKey $blockDevices .name)) }}
      {{- $root = .name }}
    {{- else if ne .name $root }}
      {{- $_ := set $sizes .name $defaults.diskSizeGiB }}
    {{- end }}
    {{- $_ := set $buses .name (.disk).bus }}
  {{- end }}
  {{- range $name, $given := $blockDevices }}
    {{- if not .size }}
      {{- printf $.release.messages.noDiskSize $.name $name | fail }}
    {{- else if eq $name $root }}
      {{- printf $.release.messages.rootDevice $.name | fail }}
    {{- end }}
    {{- $_ := set $sizes $name .size }}
  {{- end }}

  {{- $names := keys $sizes | sortAlpha }}
  {{- $_ := set $sizes $root (dig "machineRootVolume" "diskSize" $defaults.rootDisk.sizeGiB .settings) }}
  {{- $disks := list }}
  {{- range $name := prepend $names $root }}
    {{- $disk := dict "name" $name "disk" (dict "bus" (index $buses $name | default $defaults.bus)) }}
    {{- with index $sizes $name }}
      {{- $_ := set $disk "sizeGiB" . }}
    {{- end }}
    {{- if dig $name "retain" false $blockDevices }}
      {{- $_ := set $disk "retain" true }}
    {{- end }}
    {{- $disks = append $disks $disk }}
  {{- end }}
  {{- $_ := set .template.devices "disks" $disks }}
{{- end }}

{{- define "nodemill.interfaces" }}
  {{- $interfaces := list }}
  {{- range .settings.devices.interfaces }}
    {{- $isBridged := kindIs "map" .bridge }}
    {{- if and $isBridged (kindIs "map" .masquerade) }}
      {{- printf $.release.messages.bothSet $.name "masquerade" "bridge" | fail }}
    {{- end }}
    {{- $interface := dict "name" .name "model" (.model | default $.release.tables.vnodes.model) "network" .network }}
    {{- template "nodemill.compact" $interface }}
    {{- $interfaces = append $interfaces (set $interface ($isBridged | ternary "bridge" "masquerade") dict) }}
  {{- end }}
  {{- with $interfaces }}
    {{- $_ := set $.template.devices "interfaces" . }}
  {{- end }}
{{- end }}
