{{/* Prints the release's own Secrets. They are kept: without its credentials, a machine cannot even be deleted. */}}
{{- define "nodemill.secrets" }}
  {{- with .cloud }}
    {{- /* JSON is YAML, and both engines write it to the byte. */}}
    {{- $clouds := dict "clouds" (dict "openstack" .) | toRawJson }}
    {{- $files := dict "clouds.yaml" (print $clouds "\n") "cacert" $.settings.cloudCACert }}
    {{- template "nodemill.secret" (dict "site" $ "name" $.credentialsSecret "component" "cloud-credentials" "files" $files) }}
  {{- end }}
  {{- with .registryLogins }}
    {{- $auth := $.generated.auth }}
    {{- $toml := $auth.header }}
    {{- range $registry, $login := . }}
      {{- $entry := printf $auth.entry (toRawJson $registry) (toRawJson $login.username) (toRawJson $login.password) }}
      {{- $toml = print $toml (replace "\x7f" "\\u007f" $entry) }}
    {{- end }}
    {{- $files := dict $auth.key $toml }}
    {{- template "nodemill.secret" (dict "site" $ "name" $.registrySecret "component" "containerd-auth" "files" $files) }}
  {{- end }}
{{- end }}

{{- define "nodemill.secret" }}
  {{- $site := .site }}
  {{- $data := dict }}
  {{- range $key, $text := .files }}
    {{- if $text }}
      {{- $_ := set $data $key (b64enc $text) }}
    {{- end }}
  {{- end }}
  {{- $labels := dict
    (print $site.prefix "/cluster") $site.cluster
    (print $site.prefix "/component") .component
    "virt.dev/release" $site.release
  }}
  {{- $metadata := dict "name" .name "namespace" $site.namespace "labels" $labels "annotations" $site.tables.keptAnnotations }}
  {{- $secret := dict "apiVersion" "v1" "kind" "Secret" "metadata" $metadata "type" "Opaque" "data" $data }}
  {{- template "nodemill.write" (list $site $secret) }}
{{- end }}
