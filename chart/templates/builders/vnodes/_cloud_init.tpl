{{/* Prints the ConfigMap with the group's cloud-init data. It refers to secrets, which are filled in at creation. */}}
{{- define "nodemill.cloudInitConfigMap" }}
  {{- $release := .release }}
  {{- template "nodemill.cloudConfig" . }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ toJson .bootstrap.name }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- .labelLines }}
  annotations:
    {{ $release.prefix }}/template-checksum: {{ toJson .bootstrap.checksum }}
    {{- $release.templateAnnotationLines }}
    {{- with .inputs.rebuild }}
    virt.dev/rebuild: {{ toJson . }}
    {{- end }}
data:
  {{- if .inputs.join }}
  join-configuration:{{ template "nodemill.value" (list $release (.kubeadm.spec.joinConfiguration | default dict | toRawJson) 2) }}
  {{- end }}
  user-data:{{ template "nodemill.value" (list $release (include "nodemill.userData" .cloudConfig) 2) }}
{{- end }}

{{/* Sets the group's .cloudConfig. */}}
{{- define "nodemill.cloudConfig" }}
  {{- $release := .release }}
  {{- $given := .kubeadm.spec }}
  {{- $respelled := dict "users" $given.users "filesystems" ($given.diskSetup).filesystems "partitions" ($given.diskSetup).partitions }}
  {{- range $kind, $entries := $respelled }}
    {{- $converted := list }}
    {{- range $entries }}
      {{- $entry := dict }}
      {{- range $field, $value := . }}
        {{- $_ := set $entry (dig $field $field $release.tables.cloudInitNames) $value }}
      {{- end }}
      {{- $converted = append $converted $entry }}
    {{- end }}
    {{- $_ := set $respelled $kind $converted }}
  {{- end }}
  {{- $partitions := dict }}
  {{- range $respelled.partitions }}
    {{- $_ := set $partitions .device (omit . "device") }}
  {{- end }}

  {{- $join := list }}
  {{- if .inputs.join }}
    {{- $join = list ($given.verbosity | empty | ternary "" (print " --v=" (int64 $given.verbosity)) | print $release.generated.join) }}
  {{- end }}
  {{- $flags := print "--node-labels=" (include "nodemill.joinedLabels" .kubeletLabels) }}
  {{- if .taints }}
    {{- $flags = print $flags " --register-with-taints=" (include "nodemill.allTaints" .) }}
  {{- end }}
  {{- $format := $release.generated.kubeletFlags }}
  {{- $flagsFile := merge (dict "path" $format.path "content" (printf $format.content $flags)) $release.generated.file }}

  {{- /* cloud-init drops the image's own user, who gets the SSH keys, unless the list includes "default". */}}
  {{- $config := dict
    "bootcmd" $given.bootCommands
    "disk_setup" $partitions
    "fs_setup" $respelled.filesystems
    "mounts" $given.mounts
    "ntp" $given.ntp
    "runcmd" (concat $release.setup.commands ($given.preKubeadmCommands | default list) $join ($given.postKubeadmCommands | default list))
    "ssh_authorized_keys" .inputs.sshAuthorizedKeys
    "users" (and $respelled.users (prepend $respelled.users "default"))
    "write_files" (concat $release.setup.files (list $flagsFile) ($given.files | default list))
  }}
  {{- template "nodemill.compact" $config }}
  {{- $_ := set . "cloudConfig" $config }}
{{- end }}
