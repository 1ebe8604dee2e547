{{/* Takes the control plane. Adds to its .config what the top-level keys make of the API server. */}}
{{- define "nodemill.apiServerParts" }}
  {{- $settings := .release.settings }}
  {{- $frozen := .release.frozen }}
  {{- if hasKey $settings.apiServer "logLevel" }}
    {{- template "nodemill.addToAPIServer" (list . (dict "extraArgs" (dict "v" $settings.apiServer.logLevel))) }}
  {{- end }}
  {{- if $settings.oidc.issuerUrl }}
    {{- template "nodemill.oidc" . }}
  {{- end }}
  {{- if $settings.etcd.encryption.enabled }}
    {{- template "nodemill.encryption" . }}
  {{- end }}
  {{- with $settings.apiServer.admissionConfiguration }}
    {{- $plugins := list }}
    {{- range $name, $configuration := . }}
      {{- $plugins = append $plugins (dict "name" $name "configuration" $configuration) }}
    {{- end }}
    {{- template "nodemill.configure" (list $ $frozen.admission (set (omit $frozen.admission.header) "plugins" $plugins)) }}
  {{- end }}
  {{- if eq $settings.authWebhook "k8s-keystone-auth" }}
    {{- $kubeconfig := include "nodemill.webhookKubeconfig" (list $frozen $frozen.keystone.cluster) | fromJson }}
    {{- template "nodemill.configure" (list . $frozen.keystone $kubeconfig) }}
    {{- template "nodemill.combine" (list .config (dict "postKubeadmCommands" (list $frozen.keystone.command))) }}
  {{- else if eq $settings.authWebhook "azimuth-authorization-webhook" }}
    {{- template "nodemill.azimuthWebhook" . }}
  {{- end }}
{{- end }}

{{/* Takes the control plane, and a file's path and source. */}}
{{- define "nodemill.addFile" }}
  {{- $file := merge (index . 1) (dict "permissions" "0600") (index . 0).release.generated.file }}
  {{- template "nodemill.combine" (list (index . 0).config (dict "files" (list $file))) }}
{{- end }}

{{- define "nodemill.addToAPIServer" }}
  {{- template "nodemill.combine" (list (index . 0).config (dict "clusterConfiguration" (dict "apiServer" (index . 1)))) }}
{{- end }}

{{/* Takes the control plane, a feature and the document that configures it. JSON is YAML, and both engines write it to the byte. */}}
{{- define "nodemill.configure" }}
  {{- $group := index . 0 }}
  {{- $feature := index . 1 }}
  {{- template "nodemill.addToAPIServer" (list $group (dict "extraArgs" (dict $feature.flag $feature.path) "extraVolumes" (list $feature.volume))) }}
  {{- template "nodemill.addFile" (list $group (dict "path" $feature.path "content" (index . 2 | toRawJson | printf "%s\n"))) }}
{{- end }}

{{- define "nodemill.oidc" }}
  {{- $given := .release.settings.oidc }}
  {{- if not (include "nodemill.text" $given.clientId) }}
    {{- fail .release.messages.noClientId }}
  {{- end }}
  {{- range $key, $flag := .release.frozen.oidcFlags }}
    {{- template "nodemill.addToAPIServer" (list $ (dict "extraArgs" (dict $flag (index $given $key)))) }}
  {{- end }}
{{- end }}

{{/* The first provider writes. The others read what an earlier choice has written, or what was never encrypted. */}}
{{- define "nodemill.encryption" }}
  {{- $given := .release.settings.etcd.encryption }}
  {{- $own := .release.frozen.encryption }}
  {{- $providers := list }}
  {{- range prepend $own.providers $given.provider | uniq }}
    {{- $providers = append $providers (dict . (pick $own "keys")) }}
  {{- end }}
  {{- $resources := list (dict "resources" $given.resources "providers" (append $providers (dict "identity" dict))) }}
  {{- template "nodemill.configure" (list . $own (set (omit $own.header) "resources" $resources)) }}
  {{- $source := dict "secret" (dict "name" (print .release.cluster "-etcd-key") "key" "key") }}
  {{- template "nodemill.addFile" (list . (dict "path" $own.keyPath "contentFrom" $source)) }}
  {{- template "nodemill.combine" (list .config (dict "preKubeadmCommands" (list $own.command))) }}
{{- end }}

{{/* Takes the frozen text and a webhook's cluster entry. Prints its kubeconfig as JSON. */}}
{{- define "nodemill.webhookKubeconfig" }}
  {{- set (omit (index . 0).kubeconfig) "clusters" (list (dict "name" "webhook" "cluster" (index . 1))) | toRawJson }}
{{- end }}

{{- define "nodemill.azimuthWebhook" }}
  {{- $own := .release.frozen.azimuth }}
  {{- $given := .release.settings.azimuthAuthorizationWebhook }}
  {{- $authority := include "nodemill.certificate" ($given.tls.cert | default "") }}
  {{- $seconds := include "nodemill.seconds" $given.timeout | atoi }}
  {{- $numbers := regexFindAll "[0-9]+" .version 2 | join "." }}
  {{- $needs := .release.messages.webhookNeeds }}
  {{- if not $given.server }}
    {{- printf $needs "azimuthAuthorizationWebhook.server" | fail }}
  {{- else if and $given.tls.enabled (not $authority) }}
    {{- printf $needs "azimuthAuthorizationWebhook.tls.cert" | fail }}
  {{- else if or (not $seconds) (gt $seconds 30) }}
    {{- printf $needs "a timeout from 1s to 30s" | fail }}
  {{- else if semverCompare "<1.30" $numbers }}
    {{- printf $needs "Kubernetes 1.30 or later" | fail }}
  {{- end }}

  {{- $conditions := list }}
  {{- range prepend ($given.extraPreFilters | default list) (prepend $given.filteredNamespaces "" | toJson | printf $own.condition) }}
    {{- $conditions = append $conditions (dict "expression" .) }}
  {{- end }}
  {{- $webhook := dict
    "timeout" (include "nodemill.spelled" $given.timeout)
    "failurePolicy" $given.failurePolicy
    "subjectAccessReviewVersion" $given.webhookVersion
    "matchConditionSubjectAccessReviewVersion" $given.webhookVersion
    "connectionInfo" (dict "type" "KubeConfigFile" "kubeConfigFile" $own.kubeconfigPath)
    "matchConditions" $conditions
  }}
  {{- template "nodemill.configure" (list . $own (dict
    "apiVersion" (print "apiserver.config.k8s.io/" (semverCompare ">=1.32" $numbers | ternary "v1" "v1beta1"))
    "kind" "AuthorizationConfiguration"
    "authorizers" (prepend $given.additionalAuthorizers (dict "type" "Webhook" "name" "webhook" "webhook" $webhook))
  )) }}
  {{- $cluster := ternary (dict "certificate-authority" $own.caPath) (dict "insecure-skip-tls-verify" true) $given.tls.enabled }}
  {{- $kubeconfig := include "nodemill.webhookKubeconfig" (list .release.frozen (set $cluster "server" $given.server)) }}
  {{- template "nodemill.addFile" (list . (dict "path" $own.kubeconfigPath "content" (print $kubeconfig "\n"))) }}
  {{- if $given.tls.enabled }}
    {{- template "nodemill.addFile" (list . (dict "path" $own.caPath "content" (print $authority "\n"))) }}
  {{- end }}
{{- end }}
