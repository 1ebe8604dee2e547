{{/* Prints the group's KubeadmConfigTemplate: the user's kubeadmConfigSpec with all that we add, in the chosen version. */}}
{{- define "nodemill.bootstrapTemplate" }}
  {{- $release := .release }}
  {{- $version := $release.settings.apiVersions.clusterAPI }}
  {{- $distro := index $release.generated.distros .inputs.osDistro }}
  {{- $spec := .kubeadm.spec }}
  {{- $join := $spec.joinConfiguration | default dict }}
  {{- $registration := $join.nodeRegistration | default dict }}
  {{- $defaultName := $release.defaults.nodeGroupDefaults.kubeadmConfigSpec.joinConfiguration.nodeRegistration.name }}
  {{- template "nodemill.kubeadmUsers" . }}
---
apiVersion: bootstrap.cluster.x-k8s.io/{{ $version }}
kind: KubeadmConfigTemplate
metadata:
  name: {{ toJson .bootstrap.name }}
  namespace: {{ toJson $release.namespace }}
  labels:
    {{- template "nodemill.groupLabels" . }}
  annotations:
    {{ $release.prefix }}/template-checksum: {{ toJson .bootstrap.checksum }}
    {{- template "nodemill.templateAnnotations" $release }}
    {{- with .inputs.rebuild }}
    virt.dev/rebuild: {{ toJson . }}
    {{- end }}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          {{- with $registration.name }}
          name: {{ eq . $defaultName | ternary (or $distro.nodeName .) . | toJson }}
          {{- end }}
          {{- if eq $version "v1beta1" }}
          kubeletExtraArgs:{{ template "nodemill.value" (list $release .kubeletArgs 10) }}
          {{- else }}
          kubeletExtraArgs:
          {{- range $flag, $value := .kubeletArgs }}
          - name: {{ toJson $flag }}
            value: {{ toJson $value }}
          {{- end }}
          {{- end }}
          {{- with .taints }}
          taints:{{ template "nodemill.value" (list $release . 10) }}
          {{- end }}
          {{- template "nodemill.fields" (list $release (omit $registration "name" "kubeletExtraArgs") 10) }}
        {{- with $discovery := $join.discovery }}
        {{- if and .timeout (eq $version "v1beta2") }}
        timeouts:
          tlsBootstrapSeconds: {{ template "nodemill.seconds" .timeout }}
        {{- $discovery = omit . "timeout" }}
        {{- end }}
        {{- with $discovery }}
        discovery:{{ template "nodemill.value" (list $release . 8) }}
        {{- end }}
        {{- end }}
        {{- template "nodemill.fields" (list $release (omit $join "nodeRegistration" "discovery") 8) }}
      {{- with concat $release.setup.files ($spec.files | default list) }}
      files:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- with concat $release.setup.commands ($spec.preKubeadmCommands | default list) $distro.commands }}
      preKubeadmCommands:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- with .users }}
      users:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- template "nodemill.fields" (list $release (omit $spec "joinConfiguration" "files" "preKubeadmCommands" "users") 6) }}
{{- end }}

{{/* Sets the group's .users: those of its kubeadmConfigSpec, with sshAuthorizedKeys added to the image's default user. */}}
{{- define "nodemill.kubeadmUsers" }}
  {{- $users := .kubeadm.spec.users }}
  {{- with $keys := .inputs.sshAuthorizedKeys }}
    {{- $name := (index $.release.generated.distros $.inputs.osDistro).defaultUser }}
    {{- $own := dict "name" $name }}
    {{- $others := list }}
    {{- range $users }}
      {{- if eq .name $name }}
        {{- $own = omit . }}
      {{- else }}
        {{- $others = append $others . }}
      {{- end }}
    {{- end }}
    {{- $keys = concat ($own.sshAuthorizedKeys | default list) $keys | uniq | sortAlpha }}
    {{- $users = prepend $others (set $own "sshAuthorizedKeys" $keys) }}
  {{- end }}
  {{- $_ := set . "users" $users }}
{{- end }}
