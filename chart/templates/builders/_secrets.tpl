{{/* Prints the release's own Secrets. They are kept: without its credentials, a machine cannot even be deleted. */}}
{{- define "nodemill.secrets" }}
  {{- if .cloud }}
    {{- template "nodemill.credentialsSecret" . }}
  {{- end }}
  {{- if .registryLogins }}
    {{- template "nodemill.registrySecret" . }}
  {{- end }}
{{- end }}

{{- define "nodemill.credentialsSecret" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ toJson .credentialsSecret }}
  namespace: {{ toJson .namespace }}
  labels:
    {{ .prefix }}/cluster: {{ toJson .cluster }}
    {{ .prefix }}/component: cloud-credentials
    virt.dev/release: {{ toJson .name }}
    clusterctl.cluster.x-k8s.io/move: ""
  annotations:
    {{- .keptAnnotationLines }}
type: Opaque
data:
  {{- /* clouds.yaml is written as JSON, so that both engines give the same bytes. */}}
  clouds.yaml: {{ dict "clouds" (dict "openstack" .cloud) | toRawJson | printf "%s\n" | b64enc | toJson }}
  {{- with .settings.cloudCACert }}
  cacert: {{ b64enc . | toJson }}
  {{- end }}
{{- end }}

{{- define "nodemill.registrySecret" }}
  {{- $auth := .generated.auth }}
  {{- $toml := $auth.header }}
  {{- $logins := omit .registryLogins }}
  {{- range $auth.hubNames }}
    {{- if and (hasKey $logins .) (not (hasKey $logins $auth.hubHost)) }}
      {{- $_ := set $logins $auth.hubHost (index $logins .) }}
    {{- end }}
  {{- end }}
  {{- range $registry, $login := $logins }}
    {{- $entry := printf $auth.entry (toRawJson $registry) (toRawJson $login.username) (toRawJson $login.password) }}
    {{- /* JSON allows a raw DEL in a string, but TOML does not. */}}
    {{- $toml = print $toml (replace "\x7f" "\\u007f" $entry) }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ toJson .registrySecret }}
  namespace: {{ toJson .namespace }}
  labels:
    {{ .prefix }}/cluster: {{ toJson .cluster }}
    {{ .prefix }}/component: containerd-auth
    virt.dev/release: {{ toJson .name }}
    clusterctl.cluster.x-k8s.io/move: ""
  annotations:
    {{- .keptAnnotationLines }}
type: Opaque
data:
  {{ $auth.key }}: {{ b64enc $toml | toJson }}
{{- end }}
