{{/* Takes the control plane, and prints its Cluster. It is always kept: to delete it is to delete every machine in it. */}}
{{- define "nodemill.cluster" }}
  {{- $release := .release }}
  {{- $versions := $release.settings.apiVersions }}
  {{- $network := omit $release.settings.kubeNetwork }}
  {{- template "nodemill.compact" $network }}
---
apiVersion: cluster.x-k8s.io/{{ $versions.clusterAPI }}
kind: Cluster
metadata:
  {{- template "nodemill.clusterMetadata" $release }}
    {{- range $key, $value := $release.settings.clusterAnnotations }}
    {{ toJson $key }}: {{ include "nodemill.text" $value | toJson }}
    {{- end }}
spec:
  clusterNetwork:{{ template "nodemill.value" (list $release $network 2) }}
  controlPlaneRef:
    {{ template "nodemill.apiOf" (list $versions "controlplane.cluster.x-k8s.io" $versions.clusterAPI) }}
    kind: KubeadmControlPlane
    name: {{ toJson .objectName }}
  infrastructureRef:
    {{ template "nodemill.apiOf" (list $versions "infrastructure.cluster.x-k8s.io" $versions.openstack) }}
    kind: OpenStackCluster
    name: {{ toJson $release.cluster }}
{{- end }}

{{/* Takes the release, and prints its OpenStackCluster in the chosen version. */}}
{{- define "nodemill.openStackCluster" }}
  {{- $version := .settings.apiVersions.openstack }}
  {{- $spec := .infrastructure }}
---
apiVersion: infrastructure.cluster.x-k8s.io/{{ $version }}
kind: OpenStackCluster
metadata:
  {{- template "nodemill.clusterMetadata" . }}
spec:
  {{- if eq $version "v1beta2" }}
  apiServer:
    enableFloatingIP: {{ not $spec.disableAPIServerFloatingIP }}
    port: {{ toJson $spec.apiServerPort }}
    {{- with $spec.apiServerFloatingIP }}
    floatingIP: {{ toJson . }}
    {{- end }}
    {{- with $spec.apiServerFixedIP }}
    fixedIP: {{ toJson . }}
    {{- end }}
    {{- with $spec.apiServerLoadBalancer }}
    managedLoadBalancer:{{ template "nodemill.value" (list $ . 4) }}
    {{- end }}
  {{- if $spec.disableExternalNetwork }}
  enableExternalNetwork: false
  {{- end }}
  {{- $spec = omit $spec "apiServerFixedIP" "apiServerFloatingIP" "apiServerLoadBalancer" "apiServerPort" "disableAPIServerFloatingIP" "disableExternalNetwork" }}
  {{- end }}
  {{- template "nodemill.fields" (list . $spec 2) }}
{{- end }}

{{/* Takes the release. Prints the metadata of both, which ends with their annotations. */}}
{{- define "nodemill.clusterMetadata" }}
  name: {{ toJson .cluster }}
  namespace: {{ toJson .namespace }}
  labels:
    {{ .prefix }}/cluster: {{ toJson .cluster }}
    virt.dev/release: {{ toJson .name }}
  annotations:
    {{- .keptAnnotationLines }}
{{- end }}

{{/* Takes the chosen API versions, an API group and its version. Prints the field that names them in a reference. */}}
{{- define "nodemill.apiOf" }}
  {{- if eq (index . 0).clusterAPI "v1beta1" }}apiVersion: {{ index . 1 }}/{{ index . 2 }}
  {{- else }}apiGroup: {{ index . 1 }}
  {{- end }}
{{- end }}
