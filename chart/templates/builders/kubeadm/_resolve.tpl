{{/* Sets the group's bootstrap .inputs, and .publicInputs: the same without secrets, which the checksum covers. */}}
{{- define "nodemill.bootstrapInputs" }}
  {{- $settings := .settings }}
  {{- template "nodemill.shared" (list . "kubeadm" $settings.kubeadmConfigSpec) }}
  {{- template "nodemill.taints" . }}
  {{- $keys := list }}
  {{- range $settings.sshAuthorizedKeys }}
    {{- $keys = append $keys (trimAll " \r\n" .) }}
  {{- end }}

  {{- $inputs := omit .release.setupInputs }}
  {{- range $name, $value := dict
    "nodeLabels" .kubeletLabels
    "nodeTaints" .taints
    "sshAuthorizedKeys" (uniq $keys | sortAlpha)
    "rebuild" (include "nodemill.text" $settings.rebuild)
    "kubeadmConfigSpec" .kubeadm.spec
  }}
    {{- if $value }}
      {{- $_ := set $inputs $name $value }}
    {{- end }}
  {{- end }}
  {{- $public := omit $inputs "kubeadmConfigSpec" }}
  {{- with .kubeadm.public }}
    {{- $_ := set $public "kubeadmConfigSpec" . }}
  {{- end }}
  {{- $_ := set (set . "inputs" $inputs) "publicInputs" $public }}
{{- end }}

{{/* Sets the group's .kubeadm: its normalized kubeadmConfigSpec as .spec, and without secrets as .public. */}}
{{- define "nodemill.kubeadm" }}
  {{- $given := deepCopy .settings.kubeadmConfigSpec }}
  {{- $registration := dig "joinConfiguration" "nodeRegistration" dict $given }}
  {{- $discovery := dig "joinConfiguration" "discovery" dict $given }}
  {{- $kubeletArgs := dict }}
  {{- range $flag, $value := $registration.kubeletExtraArgs }}
    {{- $_ := set $kubeletArgs $flag (include "nodemill.text" $value) }}
  {{- end }}
  {{- $_ := unset (unset $registration "kubeletExtraArgs") "taints" }}
  {{- if hasKey $discovery "timeout" }}
    {{- $_ := set $discovery "timeout" (include "nodemill.spelled" $discovery.timeout) }}
  {{- end }}
  {{- if eq .release.settings.osDistro "flatcar" }}
    {{- if deepEqual $given.format "cloud-config" }}
      {{- printf .release.messages.needsIgnition .name "osDistro flatcar" | fail }}
    {{- end }}
    {{- $_ := set $given "format" "ignition" }}
  {{- end }}

  {{- $tidy := dict "in" $given "kubeletArgs" $kubeletArgs "implied" .release.keys.impliedFields }}
  {{- template "nodemill.tidyKubeadm" $tidy }}
  {{- $spec := $tidy.out }}

  {{- $_ := unset $discovery "tlsBootstrapToken" }}
  {{- $_ := unset ($discovery.bootstrapToken | default dict) "token" }}
  {{- range $given.users }}
    {{- $_ := unset . "passwd" }}
  {{- end }}
  {{- template "nodemill.tidyKubeadm" $tidy }}
  {{- $_ := set . "kubeadm" (dict "spec" $spec "public" $tidy.out) }}

  {{- template "nodemill.checkFlagLabels" (list . (get $kubeletArgs "node-labels")) }}
  {{- template "nodemill.checkFilesAndUsers" . }}
  {{- if $spec.format }}
    {{- template "nodemill.checkIgnition" . }}
  {{- else if $spec.ignition }}
    {{- printf .release.messages.needsIgnition .name "kubeadmConfigSpec.ignition" | fail }}
  {{- end }}
{{- end }}

{{/* As nodemill.prune, but .kubeletArgs are added unpruned, because a flag with an empty value still has an effect. */}}
{{- define "nodemill.tidyKubeadm" }}
  {{- template "nodemill.prune" . }}
  {{- with .kubeletArgs }}
    {{- $join := $.out.joinConfiguration | default dict }}
    {{- $registration := set ($join.nodeRegistration | default dict) "kubeletExtraArgs" . }}
    {{- $_ := set $.out "joinConfiguration" (set $join "nodeRegistration" $registration) }}
  {{- end }}
{{- end }}

{{/* Cluster API would check these only when it creates a machine, long after the change was deployed. */}}
{{- define "nodemill.checkFilesAndUsers" }}
  {{- $messages := .release.messages }}
  {{- $taken := dict }}
  {{- range concat .release.setup.files (.kubeadm.spec.files | default list) }}
    {{- if hasKey $taken .path }}
      {{- printf $messages.repeatedFile $.name .path | fail }}
    {{- else if and .content .contentFrom }}
      {{- printf $messages.bothSet $.name "files[].content" "contentFrom" | fail }}
    {{- end }}
    {{- $_ := set $taken .path true }}
  {{- end }}
  {{- range .kubeadm.spec.users }}
    {{- if and .passwd .passwdFrom }}
      {{- printf $messages.bothSet $.name "users[].passwd" "passwdFrom" | fail }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "nodemill.checkIgnition" }}
  {{- $spec := .kubeadm.spec }}
  {{- $refusal := .release.messages.notWithIgnition }}
  {{- if $spec.bootCommands }}
    {{- printf $refusal .name "bootCommands" | fail }}
  {{- end }}
  {{- range $rule := .release.tables.notWithIgnition }}
    {{- $entries := dict "in" $spec "path" $rule.list }}
    {{- template "nodemill.lookup" $entries }}
    {{- range $entry := $entries.out }}
      {{- $value := index $entry $rule.field }}
      {{- if and $value (not (deepEqual $value $rule.unless)) }}
        {{- printf $refusal $.name (print $rule.field ": " $value) | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
