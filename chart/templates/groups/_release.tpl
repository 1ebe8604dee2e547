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

  {{- template "nodemill.checkRelease" . }}
  {{- template "nodemill.credentials" . }}
  {{- template "nodemill.nodeSetupInputs" . }}
  {{- template "nodemill.readReservations" . }}
{{- end }}

{{- define "nodemill.checkRelease" }}
  {{- $clusterKeys := list }}
  {{- range .keys.clusterLevelKeys }}
    {{- if hasKey $.settings . }}
      {{- $clusterKeys = append $clusterKeys . }}
    {{- end }}
  {{- end }}
  {{- if and $clusterKeys (eq .cluster .name) }}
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

{{/* Sets .setupInputs, the top-level inputs of every bootstrap checksum. */}}
{{- define "nodemill.nodeSetupInputs" }}
  {{- $certificates := dict }}
  {{- range $name, $pem := .settings.trustedCAs }}
    {{- with replace "\r\n" "\n" $pem | trimAll " \t\r\n" }}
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
