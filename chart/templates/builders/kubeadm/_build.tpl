{{/* Prints the group's KubeadmConfigTemplate: the user's kubeadmConfigSpec with all that we add, in the chosen version. */}}
{{- define "nodemill.bootstrapTemplate" }}
  {{- $release := .release }}
  {{- $version := $release.settings.apiVersions.clusterAPI }}
  {{- $distro := index $release.generated.distros .inputs.osDistro }}
  {{- $spec := .kubeadm.spec }}
  {{- $join := $spec.joinConfiguration | default dict }}
  {{- $registration := $join.nodeRegistration | default dict }}
  {{- $defaultName := $release.defaults.nodeGroupDefaults.kubeadmConfigSpec.joinConfiguration.nodeRegistration.name }}
  {{- template "nodemill.kubeadmUsers" (list . $spec.users) }}
  {{- if and .users (not $spec.format) .machineSpec.sshKeyName }}
    {{- template "nodemill.withDefaultUser" . }}
  {{- end }}
  {{- $files := concat $release.setup.files ($spec.files | default list) }}
  {{- $commands := concat $release.setup.commands ($spec.preKubeadmCommands | default list) $distro.commands }}
  {{- if or $files $commands .taints .users }}
    {{- template "nodemill.checkTotals" (list . (dict "files" $files "preKubeadmCommands" $commands "taints" .taints "users" .users)) }}
  {{- end }}
---
apiVersion: bootstrap.cluster.x-k8s.io/{{ $version }}
kind: KubeadmConfigTemplate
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
      {{- with $files }}
      files:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- with $commands }}
      preKubeadmCommands:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- with .users }}
      users:{{ template "nodemill.value" (list $release . 6) }}
      {{- end }}
      {{- template "nodemill.fields" (list $release (omit $spec "joinConfiguration" "files" "preKubeadmCommands" "users") 6) }}
{{- end }}

{{/* Takes a group and users. Sets its .users to those, with its .authorizedKeys added to the image's default user. */}}
{{- define "nodemill.kubeadmUsers" }}
  {{- $group := index . 0 }}
  {{- $users := index . 1 }}
  {{- with $keys := $group.authorizedKeys }}
    {{- $name := (index $group.release.generated.distros $group.release.settings.osDistro).defaultUser }}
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
  {{- $_ := set $group "users" $users }}
{{- end }}

{{/* Adds that user to the group's .users. cloud-init gives it alone the OpenStack key pair, and drops it unless it is named. */}}
{{- define "nodemill.withDefaultUser" }}
  {{- $isNamed := false }}
  {{- range .users }}
    {{- $isNamed = or $isNamed (eq .name "default") }}
  {{- end }}
  {{- if not $isNamed }}
    {{- $_ := set . "users" (prepend .users (dict "name" "default")) }}
  {{- end }}
{{- end }}
