{{/* Prints the release's own Secrets. They are kept: without its credentials, a machine cannot even be deleted. */}}
{{- define "nodemill.secrets" }}
  {{- with .cloud }}
    {{- /* clouds.yaml is written as JSON, so that both engines give the same bytes. */}}
    {{- $clouds := dict "clouds" (dict "openstack" .) | toRawJson }}
    {{- $files := dict "clouds.yaml" (print $clouds "\n") "cacert" $.settings.cloudCACert }}
    {{- template "nodemill.secret" (dict "release" $ "name" $.credentialsSecret "component" "cloud-credentials" "files" $files) }}
  {{- end }}
  {{- with .registryLogins }}
    {{- $auth := $.generated.auth }}
    {{- $toml := $auth.header }}
    {{- range $registry, $login := . }}
      {{- $entry := printf $auth.entry (toRawJson $registry) (toRawJson $login.username) (toRawJson $login.password) }}
      {{- $toml = print $toml (replace "\x7f" "\\u007f" $entry) }}
    {{- end }}
    {{- $files := dict $auth.key $toml }}
    {{- template "nodemill.secret" (dict "release" $ "name" $.registrySecret "component" "containerd-auth" "files" $files) }}
  {{- end }}
{{- end }}

{{- define "nodemill.secret" }}
  {{- $release := .release }}
  {{- $data := dict }}
  {{- range $key, $text := .files }}
    {{- if $text }}
      {{- $_ := set $data $key (b64enc $text) }}
    {{- end }}
  {{- end }}
  {{- $labels := dict
    (print $release.prefix "/cluster") $release.cluster
    (print $release.prefix "/component") .component
    "virt.dev/release" $release.name
  }}
  {{- $metadata := dict "name" .name "namespace" $release.namespace "labels" $labels "annotations" $release.tables.keptAnnotations }}
  {{- $secret := dict "apiVersion" "v1" "kind" "Secret" "metadata" $metadata "type" "Opaque" "data" $data }}
  {{- template "nodemill.write" (list $release $secret) }}
{{- end }}
