{{/* Resolves the control plane, as one more group. */}}
{{- define "nodemill.resolveControlPlane" }}
  {{- template "nodemill.groupNames" . }}
  {{- template "nodemill.version" (set . "needsVersion" true) }}
  {{- template "nodemill.checkStartupTimeout" . }}
  {{- template "nodemill.addEtcdDisk" . }}
  {{- template "nodemill.machineSpec" . }}
  {{- template "nodemill.checkMachineVersion" . }}
  {{- template "nodemill.routeLabels" (set (set . "kubeletLabels" dict) "syncedLabels" dict) }}
  {{- template "nodemill.controlPlaneConfig" . }}
  {{- template "nodemill.checkControlPlane" . }}
  {{- template "nodemill.checkControlPlaneLengths" . }}

  {{- /* A new name replaces the machines as surely as a new spec does, and puts none of the user's text onto them. */}}
  {{- $covered := dict "template" (dict "spec" .machineSpec) "rebuild" (include "nodemill.text" .settings.rebuild) }}
  {{- template "nodemill.compact" $covered }}
  {{- template "nodemill.template" (list . "machine" $covered) }}
  {{- template "nodemill.pinned" (list .machine (.settings.pinnedNames).machineTemplate) }}
{{- end }}

{{- define "nodemill.addEtcdDisk" }}
  {{- with .release.settings.etcd.blockDevice }}
    {{- $disks := omit ($.settings.additionalBlockDevices | default dict) }}
    {{- if hasKey $disks "etcd" }}
      {{- printf $.release.messages.bothSet $.name "additionalBlockDevices.etcd" "etcd.blockDevice" | fail }}
    {{- else if or (hasKey . "retain") (not .size) }}
      {{- fail $.release.messages.etcdDisk }}
    {{- end }}
    {{- $_ := set $.settings "additionalBlockDevices" (set $disks "etcd" .) }}
  {{- end }}
{{- end }}

{{- define "nodemill.checkControlPlane" }}
  {{- $messages := .release.messages }}
  {{- $count := int64 .settings.machineCount }}
  {{- $components := .config.clusterConfiguration | default dict }}
  {{- $validity := int64 $components.certificateValidityPeriodDays }}
  {{- $longest := int64 $components.caCertificateValidityPeriodDays | default $validity }}
  {{- if and (eq (mod $count 2) 0) (not ($components.etcd).external) }}
    {{- printf $messages.evenCount (toString $count) | fail }}
  {{- else if and (lt $count 3) (not .settings.rolloutStrategy.rollingUpdate.maxSurge) }}
    {{- fail $messages.needsSurge }}
  {{- else if or (ge (int64 .settings.certificatesExpiryDays) ($validity | default 365)) (gt $validity $longest) }}
    {{- fail $messages.certificateDays }}
  {{- end }}
{{- end }}

{{/* The schema cannot check these, as they may come from other keys. */}}
{{- define "nodemill.checkControlPlaneLengths" }}
  {{- $messages := .release.messages }}
  {{- $lists := pick .config "files" "preKubeadmCommands" "users" }}
  {{- template "nodemill.checkTotals" (list . (set $lists "taints" (dig "joinConfiguration" "nodeRegistration" "taints" list .config))) }}
  {{- range .config.files }}
    {{- if gt (len (.content | default "")) 10240 }}
      {{- printf $messages.longFile .path "10240" | fail }}
    {{- end }}
  {{- end }}
  {{- range eq .release.settings.apiVersions.clusterAPI "v1beta2" | ternary .release.frozen.flags list }}
    {{- $flags := dict "in" $.config "path" . }}
    {{- template "nodemill.lookup" $flags }}
    {{- range $flag, $value := $flags.out }}
      {{- if gt (len $value) 1024 }}
        {{- printf $messages.unconvertible $.name (print "over 1024 bytes in the flag --" $flag) "Cluster API v1beta2" | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
