{{/* Sets the group's bootstrap .inputs, and .publicInputs: the same without secrets, which the checksum covers. */}}
{{- define "nodemill.bootstrapInputs" }}
  {{- $settings := .settings }}
  {{- template "nodemill.shared" (list . "kubeadm" $settings.kubeadmConfigSpec) }}
  {{- template "nodemill.taints" . }}
  {{- template "nodemill.authorizedKeys" . }}

  {{- $inputs := omit .release.setupInputs }}
  {{- range $name, $value := dict
    "nodeLabels" .kubeletLabels
    "nodeTaints" .taints
    "sshAuthorizedKeys" .authorizedKeys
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

{{/* Sets the group's .authorizedKeys. */}}
{{- define "nodemill.authorizedKeys" }}
  {{- $keys := list }}
  {{- range .settings.sshAuthorizedKeys }}
    {{- $keys = append $keys (trimAll " \r\n" .) }}
  {{- end }}
  {{- $_ := set . "authorizedKeys" (uniq $keys | sortAlpha) }}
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

  {{- template "nodemill.checkFlags" (list . $kubeletArgs) }}
  {{- template "nodemill.checkSpec" (list . $spec .release.setup.files) }}
{{- end }}

{{/* Takes a group, the user's own spec after pruning, and the files that we add to it. So do the checks that it calls. */}}
{{- define "nodemill.checkSpec" }}
  {{- $group := index . 0 }}
  {{- $spec := index . 1 }}
  {{- if and (eq $group.release.settings.osDistro "flatcar") (deepEqual ($group.settings.kubeadmConfigSpec).format "cloud-config") }}
    {{- printf $group.release.messages.needsIgnition $group.name "osDistro flatcar" | fail }}
  {{- end }}
  {{- template "nodemill.checkFilesAndUsers" . }}
  {{- if $spec.format }}
    {{- template "nodemill.checkIgnition" . }}
  {{- else if $spec.ignition }}
    {{- printf $group.release.messages.needsIgnition $group.name "kubeadmConfigSpec.ignition" | fail }}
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
  {{- $group := index . 0 }}
  {{- $spec := index . 1 }}
  {{- $messages := $group.release.messages }}
  {{- $taken := dict }}
  {{- range concat (index . 2) ($spec.files | default list) }}
    {{- if hasKey $taken .path }}
      {{- printf $messages.repeatedFile $group.name .path | fail }}
    {{- else if and .content .contentFrom }}
      {{- printf $messages.bothSet $group.name "files[].content" "contentFrom" | fail }}
    {{- end }}
    {{- $_ := set $taken .path true }}
  {{- end }}
  {{- range $spec.users }}
    {{- if and .passwd .passwdFrom }}
      {{- printf $messages.bothSet $group.name "users[].passwd" "passwdFrom" | fail }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "nodemill.checkIgnition" }}
  {{- $group := index . 0 }}
  {{- $spec := index . 1 }}
  {{- $refusal := $group.release.messages.notWithIgnition }}
  {{- if $spec.bootCommands }}
    {{- printf $refusal $group.name "bootCommands" | fail }}
  {{- end }}
  {{- range $rule := $group.release.tables.notWithIgnition }}
    {{- $entries := dict "in" $spec "path" $rule.list }}
    {{- template "nodemill.lookup" $entries }}
    {{- range $entry := $entries.out }}
      {{- $value := index $entry $rule.field }}
      {{- if and $value (not (deepEqual $value $rule.unless)) }}
        {{- printf $refusal $group.name (print $rule.field ": " $value) | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
