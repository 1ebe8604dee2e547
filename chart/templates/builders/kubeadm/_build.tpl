{{/* Prints the group's KubeadmConfigTemplate: its bootstrap inputs, written out in the chosen version. */}}
{{- define "nodemill.bootstrapTemplate" }}
  {{- $version := .release.settings.apiVersions.clusterAPI }}
  {{- template "nodemill.kubeadmSpec" . }}
  {{- if eq $version "v1beta2" }}
    {{- template "nodemill.joinToV1beta2" .kubeadmSpec.joinConfiguration }}
  {{- end }}
  {{- $object := dict
    "apiVersion" (print "bootstrap.cluster.x-k8s.io/" $version)
    "kind" "KubeadmConfigTemplate"
    "spec" (dict "template" (dict "spec" .kubeadmSpec))
  }}
  {{- template "nodemill.templateObject" (dict "group" . "template" .bootstrap "rebuild" .inputs.rebuild "object" $object) }}
{{- end }}

{{/* Sets the group's .kubeadmSpec: the user's spec with all that we add, in v1beta1 form. */}}
{{- define "nodemill.kubeadmSpec" }}
  {{- $release := .release }}
  {{- $distro := index $release.generated.distros .inputs.osDistro }}
  {{- $spec := omit .kubeadm.spec }}
  {{- $join := omit ($spec.joinConfiguration | default dict) }}
  {{- $registration := set (omit ($join.nodeRegistration | default dict)) "kubeletExtraArgs" .kubeletArgs }}
  {{- with .taints }}
    {{- $_ := set $registration "taints" . }}
  {{- end }}
  {{- with $distro.nodeName }}
    {{- $defaultName := $release.defaults.nodeGroupDefaults.kubeadmConfigSpec.joinConfiguration.nodeRegistration.name }}
    {{- if deepEqual $registration.name $defaultName }}
      {{- $_ := set $registration "name" . }}
    {{- end }}
  {{- end }}
  {{- $_ := set $spec "joinConfiguration" (set $join "nodeRegistration" $registration) }}

  {{- with concat $release.setup.files ($spec.files | default list) }}
    {{- $_ := set $spec "files" . }}
  {{- end }}
  {{- with concat $release.setup.commands ($spec.preKubeadmCommands | default list) $distro.commands }}
    {{- $_ := set $spec "preKubeadmCommands" . }}
  {{- end }}
  {{- with $keys := .inputs.sshAuthorizedKeys }}
    {{- $own := dict "name" $distro.defaultUser }}
    {{- $others := list }}
    {{- range $spec.users }}
      {{- if eq .name $distro.defaultUser }}
        {{- $own = omit . }}
      {{- else }}
        {{- $others = append $others . }}
      {{- end }}
    {{- end }}
    {{- $keys = concat ($own.sshAuthorizedKeys | default list) $keys | uniq | sortAlpha }}
    {{- $_ := set $spec "users" (prepend $others (set $own "sshAuthorizedKeys" $keys)) }}
  {{- end }}
  {{- $_ := set . "kubeadmSpec" $spec }}
{{- end }}

{{/* Converts a joinConfiguration in place. */}}
{{- define "nodemill.joinToV1beta2" }}
  {{- $args := list }}
  {{- range $name, $value := .nodeRegistration.kubeletExtraArgs }}
    {{- $args = append $args (dict "name" $name "value" $value) }}
  {{- end }}
  {{- $_ := set .nodeRegistration "kubeletExtraArgs" $args }}
  {{- with (.discovery).timeout }}
    {{- $_ := set $ "timeouts" (dict "tlsBootstrapSeconds" (include "nodemill.seconds" . | atoi)) }}
    {{- template "nodemill.compact" (set $ "discovery" (omit $.discovery "timeout")) }}
  {{- end }}
{{- end }}
