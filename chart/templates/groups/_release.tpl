{{/* Adds to the release what follows from its values: its settings, its Secrets, and the setup that all machines share. */}}
{{- define "nodemill.release" }}
  {{- $given := omit .root.Values "nodeGroups" "nodeGroupDefaults" }}
  {{- $merge := dict "base" .defaults "override" $given "removesInside" .keys.nullRemovesInside }}
  {{- template "nodemill.merge" $merge }}
  {{- $settings := set $merge.out "clusterName" ($merge.out.clusterName | default .name) }}
  {{- $_ := set . "settings" $settings }}
  {{- $_ := set . "managesMachines" (ne $settings.side "workload") }}
  {{- $_ := set . "cluster" $settings.clusterName }}
  {{- $_ := set . "prefix" $settings.projectPrefix }}

  {{- if $settings.cluster.enabled }}
    {{- template "nodemill.clusterSettings" . }}
  {{- end }}
  {{- template "nodemill.checkRelease" . }}
  {{- template "nodemill.credentials" . }}
  {{- template "nodemill.nodeSetupInputs" . }}
  {{- template "nodemill.readReservations" . }}
{{- end }}

{{/* Reads the files for a whole cluster. Each of its keys is merged apart, so that a null removes a default inside its extraArgs, say. */}}
{{- define "nodemill.clusterSettings" }}
  {{- $_ := set . "fixed" (.root.Files.Get "files/cluster.yaml" | fromYaml) }}
  {{- $_ := set . "frozen" (.root.Files.Get "files/control-plane.yaml" | fromYaml) }}
  {{- $defaults := dict "in" (.root.Files.Get "files/cluster-defaults.yaml" | fromYaml) "paths" list }}
  {{- if deepEqual (.root.Values.controlPlane).kubeadmDefaults false }}
    {{- $_ := set $defaults "paths" .frozen.kubeadmDefaults }}
  {{- end }}
  {{- template "nodemill.withoutPaths" $defaults }}
  {{- $_ := set . "clusterDefaults" $defaults.out }}
  {{- range $key, $default := $defaults.out }}
    {{- $merge := dict "out" (index $.root.Values $key | default $default) }}
    {{- if kindIs "map" $default }}
      {{- $merge = dict "base" $default "override" (index $.root.Values $key | default dict) "removesInside" $.keys.nullRemovesInside }}
      {{- template "nodemill.merge" $merge }}
    {{- end }}
    {{- $_ := set $.settings $key $merge.out }}
  {{- end }}
{{- end }}

{{- define "nodemill.checkRelease" }}
  {{- $clusterKeys := list }}
  {{- range .keys.clusterLevelKeys }}
    {{- if hasKey $.settings . }}
      {{- $clusterKeys = append $clusterKeys . }}
    {{- end }}
  {{- end }}
  {{- if and $clusterKeys (eq .cluster .name) (not .settings.cluster.enabled) }}
    {{- join ", " $clusterKeys | printf .messages.clusterLevelKeys | fail }}
  {{- else if ne .settings.checksum.algorithm "sha256" }}
    {{- printf .messages.rendererOnlyChecksum .settings.checksum.algorithm | fail }}
  {{- else if not .prefix }}
    {{- fail .messages.emptyPrefix }}
  {{- else if and (eq .settings.osDistro "flatcar") .settings.additionalPackages }}
    {{- fail .messages.flatcarPackages }}
  {{- else if and .settings.controller.enabled (not .settings.controller.image) }}
    {{- fail .messages.noControllerImage }}
  {{- else if and .settings.controller.enabled .settings.join.kubeconfig (not .settings.join.kubeconfigSecret) }}
    {{- fail .messages.unreachableJoin }}
  {{- end }}
{{- end }}

{{- define "nodemill.credentials" }}
  {{- $ownSecret := include "nodemill.shorten" (list (print .name "-cloud-credentials") 63) }}
  {{- $_ := set . "credentialsSecret" (.settings.cloudCredentialsSecretName | default $ownSecret) }}
  {{- if and .settings.clouds (not .settings.cloudCredentialsSecretName) }}
    {{- $name := include "nodemill.text" .settings.cloudName }}
    {{- $_ := set . "cloud" (index .settings.clouds $name) }}
    {{- if not .cloud }}
      {{- keys .settings.clouds | sortAlpha | join ", " | printf .messages.unknownCloud $name | fail }}
    {{- end }}
  {{- end }}

  {{- $_ := set . "registrySecret" (.settings.registryAuthSecretName | default "") }}
  {{- if and .settings.registryAuth (not .registrySecret) }}
    {{- $_ := set . "registryLogins" .settings.registryAuth }}
    {{- $_ := set . "registrySecret" (include "nodemill.shorten" (list (print .name "-containerd-auth") 63)) }}
  {{- end }}
{{- end }}

{{- define "nodemill.certificate" }}
  {{- replace "\r\n" "\n" . | trimAll " \t\r\n" }}
{{- end }}

{{/* Sets .setupInputs, the top-level inputs of every bootstrap checksum. */}}
{{- define "nodemill.nodeSetupInputs" }}
  {{- $certificates := dict }}
  {{- range $name, $pem := .settings.trustedCAs }}
    {{- with include "nodemill.certificate" $pem }}
      {{- $_ := set $certificates $name . }}
    {{- end }}
  {{- end }}

  {{- $registries := dict }}
  {{- range $name, $entry := .settings.registryMirrors }}
    {{- $entry = kindIs "map" $entry | ternary $entry (dict "mirrors" $entry) }}
    {{- $usualUpstream := dig $name (print "https://" $name) $.tables.upstreams }}
    {{- $mirrors := list }}
    {{- range $entry.mirrors }}
      {{- $mirror := omit $.tables.mirrorDefaults }}
      {{- range $key, $value := kindIs "map" . | ternary . (dict "url" .) }}
        {{- if or $value (kindIs "bool" $value) }}
          {{- $_ := set $mirror $key $value }}
        {{- end }}
      {{- end }}
      {{- $mirrors = set $mirror "capabilities" (uniq $mirror.capabilities | sortAlpha) | append $mirrors }}
    {{- end }}
    {{- $registry := dict "upstream" (dig "upstream" $usualUpstream $entry) "mirrors" $mirrors }}
    {{- if or $mirrors (ne $registry.upstream $usualUpstream) }}
      {{- template "nodemill.compact" $registry }}
      {{- $_ := set $registries $name $registry }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.compact" $registries }}

  {{- $inputs := dict
    "osDistro" .settings.osDistro
    "additionalPackages" (.settings.additionalPackages | default list | uniq | sortAlpha)
    "trustedCAs" $certificates
    "registryMirrors" $registries
    "registryAuthSecretName" .registrySecret
  }}
  {{- template "nodemill.compact" $inputs }}
  {{- $_ := set . "setupInputs" $inputs }}
{{- end }}
