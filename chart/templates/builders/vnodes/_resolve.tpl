{{/* Sets the release's .hasVNodes and .vnodeCount. Checked before any slot is made, as each costs time and memory. */}}
{{- define "nodemill.checkVNodeLimits" }}
  {{- $limits := .tables.vnodes }}
  {{- $total := 0 }}
  {{- range .groups }}
    {{- if .hasVNodes }}
      {{- if gt (int64 .settings.machineCount) (int64 $limits.mostInGroup) }}
        {{- printf $.messages.tooManyInGroup .name (toJson $limits.mostInGroup) | fail }}
      {{- end }}
      {{- $total = add $total .settings.machineCount }}
      {{- $_ := set $ "hasVNodes" true }}
    {{- end }}
  {{- end }}
  {{- if gt $total (int64 $limits.mostInRelease) }}
    {{- printf .messages.tooManyVNodes (toJson $limits.mostInRelease) | fail }}
  {{- end }}
  {{- $_ := set . "vnodeCount" $total }}
{{- end }}

{{/* Resolves a group that nodemill runs itself: the .template that its VNodes share, and its .slots. */}}
{{- define "nodemill.resolveVNodes" }}
  {{- $joins := .release.settings.join.enabled }}
  {{- $needsVersion := or $joins (include "nodemill.text" .settings.machineImage | contains ".Values.kubernetesVersion") }}
  {{- template "nodemill.shared" (list (set . "needsVersion" $needsVersion) "version" .settings.kubernetesVersion $needsVersion) }}
  {{- template "nodemill.size" . }}
  {{- template "nodemill.checkBudgets" . }}
  {{- template "nodemill.labels" . }}
  {{- template "nodemill.cloudInitInputs" . }}
  {{- template "nodemill.template" (list . "bootstrap" .inputs) }}

  {{- $_ := set . "template" (dict "driver" .driver "cloudInit" (dict "configMap" .bootstrap.name)) }}
  {{- /* A machine that joins no cluster does not depend on the version, so an upgrade must not replace it. */}}
  {{- if and .version (or $joins (eq .driver "kwok")) }}
    {{- $_ := set .template "kubernetesVersion" .version }}
  {{- end }}
  {{- if eq .driver "openstack" }}
    {{- template "nodemill.server" . }}
  {{- else }}
    {{- template "nodemill.domain" . }}
  {{- end }}
  {{- if eq .driver "kwok" }}
    {{- template "nodemill.simulatedNode" . }}
  {{- end }}

  {{- template "nodemill.readStaticIPs" . }}
  {{- /* An address or a retained disk can be on one machine at a time. */}}
  {{- $_ := set . "isReplacedInPlace" (not (empty .ranges)) }}
  {{- range .settings.additionalBlockDevices }}
    {{- $_ := set $ "isReplacedInPlace" (or $.isReplacedInPlace .retain) }}
  {{- end }}
  {{- if .isReplacedInPlace }}
    {{- template "nodemill.checkInPlace" . }}
  {{- end }}
  {{- template "nodemill.slots" . }}
{{- end }}

{{/* Sets the group's .slots. Each has a .number, .name, .checksum and .spec. Its .own holds its host, zone and addresses. */}}
{{- define "nodemill.slots" }}
  {{- template "nodemill.slotHosts" . }}
  {{- $slots := dict }}
  {{- $entry := 0 }}
  {{- $offset := 0 }}
  {{- $stem := "" }}
  {{- $suffixLength := 0 }}
  {{- range $number := until (int .maximum) }}
    {{- $spec := omit $.template }}
    {{- $own := dict }}
    {{- with $.slotHosts }}
      {{- $_ := index . $number | set $own "host" }}
      {{- $_ := set $spec "host" $own.host }}
    {{- end }}
    {{- with $.zones }}
      {{- $_ := index . (mod $number (len .)) | set $own "failureDomain" }}
      {{- if eq $.driver "openstack" }}
        {{- $_ := set (omit $spec.openstack) "availabilityZone" $own.failureDomain | set $spec "openstack" }}
      {{- else }}
        {{- $labels := set (omit $spec.kwok.labels) "topology.kubernetes.io/zone" $own.failureDomain }}
        {{- $_ := set (omit $spec.kwok) "labels" $labels | set $spec "kwok" }}
      {{- end }}
    {{- end }}
    {{- with $range := index $.ranges (printf "%08d" $entry) }}
      {{- $_ := set $own "staticIP" (include "nodemill.addressAt" (list $range $offset)) }}
      {{- $_ := set $own "macAddress" (include "nodemill.macAddress" (list $ $number)) }}
      {{- $devices := omit ($spec.devices | default dict) }}
      {{- $interfaces := $devices.interfaces | default (list (dict "name" "default")) }}
      {{- $first := set (omit (first $interfaces)) "macAddress" $own.macAddress }}
      {{- $_ := set $spec "devices" (set $devices "interfaces" (prepend (rest $interfaces) $first)) }}
      {{- $_ := set $spec "staticIP" $own.staticIP }}
      {{- $offset = add1 $offset }}
      {{- if eq $offset $range.size }}
        {{- $entry = add1 $entry }}
        {{- $offset = 0 }}
      {{- end }}
    {{- end }}
    {{- $checksum := toRawJson $spec | sha256sum }}
    {{- $suffix := printf "-%d-%.8s" $number $checksum }}
    {{- if ne (len $suffix) $suffixLength }}
      {{- $suffixLength = len $suffix }}
      {{- $stem = include "nodemill.vnodeStem" (list $ $suffixLength) }}
    {{- end }}
    {{- $_ := set $slots (printf "%08d" $number) (dict "number" $number "name" (print $stem $suffix) "checksum" $checksum "spec" $spec "own" $own) }}
  {{- end }}
  {{- $_ := set . "slots" $slots }}
{{- end }}

{{/* A group that is replaced in place cannot surge. An inherited maxSurge is ignored, and the group's own is refused. */}}
{{- define "nodemill.checkInPlace" }}
  {{- $budget := .settings.rolloutStrategy.rollingUpdate }}
  {{- $none := list "0" "0%" }}
  {{- $surges := and (eq .settings.rolloutStrategy.type "RollingUpdate") (not (has (include "nodemill.text" $budget.maxSurge) $none)) }}
  {{- $isOwn := ((.overrides.rolloutStrategy).rollingUpdate).maxSurge }}
  {{- if and $surges (or $isOwn (has (include "nodemill.text" $budget.maxUnavailable) $none)) }}
    {{- printf .release.messages.staticSurge .name | fail }}
  {{- else if and .ranges .settings.devices (not .settings.devices.interfaces) }}
    {{- printf .release.messages.noInterface .name | fail }}
  {{- end }}
{{- end }}

{{/* Sets the group's .inputs. */}}
{{- define "nodemill.cloudInitInputs" }}
  {{- $messages := .release.messages }}
  {{- if eq .release.settings.osDistro "flatcar" }}
    {{- printf $messages.needsCloudInit .name | fail }}
  {{- end }}
  {{- template "nodemill.bootstrapInputs" . }}
  {{- range .kubeadm.spec.users }}
    {{- if .passwd }}
      {{- printf $messages.inlineSecret $.name | fail }}
    {{- end }}
  {{- end }}
  {{- range .kubeadm.spec.files }}
    {{- if .contentFormat }}
      {{- printf $messages.notForDriver $.name "contentFormat" $.driver | fail }}
    {{- else if eq .path $.release.generated.kubeletFlags.path }}
      {{- printf $messages.kubeletFlagsFile $.name .path | fail }}
    {{- end }}
  {{- end }}
  {{- if .release.settings.join.enabled }}
    {{- $_ := set .inputs "join" true }}
  {{- else }}
    {{- template "nodemill.compact" (set .inputs "kubeadmConfigSpec" (omit .kubeadm.spec "joinConfiguration" "verbosity")) }}
  {{- end }}
{{- end }}

{{/* This and those below add a driver's part to the group's .template. */}}
{{- define "nodemill.server" }}
  {{- template "nodemill.machineSpec" . }}
  {{- range .machineSpec.ports }}
    {{- range append (.fixedIPs | default list) . }}
      {{- if or .ipAddress .macAddress }}
        {{- printf $.release.messages.portAddress $.name | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $server := omit .machineSpec "identityRef" "image" }}
  {{- with include "nodemill.text" .settings.failureDomain }}
    {{- $_ := set $server "availabilityZone" . }}
  {{- end }}
  {{- $_ := set .template "image" (.machineSpec.image.filter | default .machineSpec.image) }}
  {{- $_ := set .template "openstack" $server }}
{{- end }}

{{- define "nodemill.domain" }}
  {{- template "nodemill.shared" (list . "imageName" .settings.machineImage .version) }}
  {{- if and (contains "/" .imageName) (eq .driver "libvirt") }}
    {{- printf .release.messages.imagePath .name | fail }}
  {{- else if .imageName }}
    {{- $_ := set .template "image" (dict "name" .imageName) }}
  {{- else if eq .driver "libvirt" }}
    {{- printf .release.messages.noImageName .name | fail }}
  {{- end }}
  {{- template "nodemill.hardware" . }}
{{- end }}

{{- define "nodemill.simulatedNode" }}
  {{- $capacity := dict }}
  {{- range $key, $value := .settings.capacity }}
    {{- $_ := set $capacity (index $.release.tables.vnodes.resourceNames $key) (include "nodemill.text" $value) }}
  {{- end }}
  {{- with .settings.gpus.count }}
    {{- $_ := set $capacity $.settings.gpus.resourceName (include "nodemill.text" .) }}
  {{- end }}
  {{- $node := dict "capacity" $capacity "labels" .kubeletLabels "taints" .taints }}
  {{- template "nodemill.compact" $capacity }}
  {{- template "nodemill.compact" $node }}
  {{- $_ := set .template "kwok" $node }}
{{- end }}
