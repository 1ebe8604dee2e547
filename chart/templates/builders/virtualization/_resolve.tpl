{{/* If it is enabled, sets the release's .hyperConverged: the spec that the user gave, and what follows from the groups. */}}
{{- define "nodemill.hyperConvergedSpec" }}
  {{- if .settings.virtualization.enabled }}
    {{- $spec := deepCopy (.settings.virtualization.spec | default dict) }}
    {{- $_ := set . "hyperConverged" $spec }}
    {{- template "nodemill.checkCertificates" . }}
    {{- $profile := $spec.tlsSecurityProfile | default dict }}
    {{- if ne (deepEqual $profile.type "Custom") (hasKey $profile "custom") }}
      {{- fail .messages.customProfile }}
    {{- end }}

    {{- $withGpus := list }}
    {{- range $group := .groups }}
      {{- range $role := .settings.virtualizationRoles | default list | uniq }}
        {{- template "nodemill.scheduling" $group }}
        {{- template "nodemill.placement" (list $group $role) }}
        {{- if and (eq $role "workloads") $group.settings.gpus.count }}
          {{- $withGpus = append $withGpus $group }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- template "nodemill.permittedDevices" (list . $withGpus) }}
    {{- template "nodemill.mediatedDevices" (list . $withGpus) }}
  {{- end }}
{{- end }}

{{/* Refuses the certificate durations that HCO's webhook would refuse. */}}
{{- define "nodemill.checkCertificates" }}
  {{- $merge := dict "base" .tables.hcoCertificates "override" .hyperConverged.certConfig }}
  {{- template "nodemill.merge" $merge }}
  {{- $lives := dict }}
  {{- range $name, $own := $merge.out }}
    {{- $renewal := include "nodemill.seconds" .renewBefore | atoi }}
    {{- $_ := set $lives $name (include "nodemill.seconds" .duration | atoi) }}
    {{- if ge $renewal (index $lives $name) }}
      {{- printf "a %s.renewBefore that is not below its duration" $name | printf $.messages.certificateOrder | fail }}
    {{- else if lt $renewal 600 }}
      {{- printf "a %s.renewBefore below 10m" $name | printf $.messages.certificateOrder | fail }}
    {{- end }}
  {{- end }}
  {{- if lt $lives.ca $lives.server }}
    {{- printf .messages.certificateOrder "a ca.duration below the server's" | fail }}
  {{- end }}
{{- end }}

{{/* Takes a group and a role. All groups of a role share one label, so adding a group does not change the selector. */}}
{{- define "nodemill.placement" }}
  {{- $group := index . 0 }}
  {{- $role := index . 1 }}
  {{- $spec := $group.release.hyperConverged }}
  {{- $placement := dig $role "nodePlacement" dict $spec }}
  {{- $_ := set $spec $role (dict "nodePlacement" $placement) }}
  {{- $_ := set $placement "nodeSelector" (set ($placement.nodeSelector | default dict) (index $group.release.tables.roleLabels $role) "") }}
  {{- range $group.tolerations }}
    {{- if not (has . ($placement.tolerations | default list)) }}
      {{- $_ := set $placement "tolerations" (append ($placement.tolerations | default list) .) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* This and the next take the release, and the groups that offer their GPUs to VMs. */}}
{{- define "nodemill.permittedDevices" }}
  {{- $release := index . 0 }}
  {{- $permitted := dict }}
  {{- range $kind, $field := dict "mediatedDevices" "mdevNameSelector" "pciHostDevices" "pciDeviceSelector" }}
    {{- $isPci := eq $kind "pciHostDevices" }}
    {{- $entries := dict }}
    {{- range dig "permittedHostDevices" $kind list $release.hyperConverged }}
      {{- $selector := $isPci | ternary (index . $field | lower) (index . $field) }}
      {{- if hasKey $entries $selector }}
        {{- printf $release.messages.repeatedHostDevice $selector | fail }}
      {{- end }}
      {{- $_ := set $entries $selector . }}
    {{- end }}
    {{- range index $ 1 }}
      {{- $gpus := .settings.gpus }}
      {{- with $isPci | ternary .card.pciSelector (and .card.mediatedType (or $gpus.mediatedName .card.mediatedType)) }}
        {{- $entry := dig . (dict $field . "resourceName" $gpus.resourceName) $entries }}
        {{- if ne $entry.resourceName $gpus.resourceName }}
          {{- printf $release.messages.twoResourceNames . $entry.resourceName $gpus.resourceName | fail }}
        {{- end }}
        {{- $_ := set $entries . $entry }}
      {{- end }}
    {{- end }}
    {{- range $entries }}
      {{- $_ := set $permitted $kind (append (index $permitted $kind | default list) .) }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.setUnlessEmpty" (list $release.hyperConverged "permittedHostDevices" $permitted) }}
{{- end }}

{{/* Current HCO versions need the cluster-wide list of types too. A Node gets only the types that its cards support. */}}
{{- define "nodemill.mediatedDevices" }}
  {{- $release := index . 0 }}
  {{- $field := $release.settings.virtualization.mediatedTypesField }}
  {{- $given := $release.hyperConverged.mediatedDevicesConfiguration | default dict }}
  {{- $perNode := list }}
  {{- range $given.nodeMediatedDeviceTypes }}
    {{- $types := concat (.mediatedDeviceTypes | default list) (.mediatedDevicesTypes | default list) | uniq }}
    {{- if not $types }}
      {{- fail $release.messages.noMediatedTypes }}
    {{- end }}
    {{- $perNode = append $perNode (dict "nodeSelector" .nodeSelector $field $types) }}
  {{- end }}
  {{- range index . 1 }}
    {{- if .card.mediatedType }}
      {{- $perNode = append $perNode (dict "nodeSelector" .nodeSelector $field (list .card.mediatedType)) }}
    {{- end }}
  {{- end }}
  {{- $general := concat ($given.mediatedDeviceTypes | default list) ($given.mediatedDevicesTypes | default list) }}
  {{- range empty $general | ternary $perNode list }}
    {{- $general = concat $general (index . $field) }}
  {{- end }}
  {{- $configuration := dict $field (uniq $general) "nodeMediatedDeviceTypes" $perNode }}
  {{- template "nodemill.compact" $configuration }}
  {{- template "nodemill.setUnlessEmpty" (list $release.hyperConverged "mediatedDevicesConfiguration" $configuration) }}
{{- end }}
