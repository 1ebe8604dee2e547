{{- define "cluster.template" }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: {{ .name }}}
spec:
  template:
    spec: {instanceType: {{ .type }}}
{{- end }}
{{- $name := .Release.Name }}
{{- $machines := printf "%s-control-plane-%s" $name (.Values.controlPlane.type | sha256sum | trunc 6) }}
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: {{ $name }}}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: {{ $name }}-control-plane}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: {{ $name }}-control-plane}
spec:
  replicas: {{ .Values.controlPlane.count }}
  version: v{{ required "a version is required" .Values.version }}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: {{ $machines }}}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - {name: audit-log-maxage, value: {{ .Values.controlPlane.auditLogDays | quote }}}
    {{- with .Values.password }}
    files:
    - {path: /etc/login, content: {{ quote . }}}
    {{- end }}
{{- include "cluster.template" (dict "name" $machines "type" .Values.controlPlane.type) }}
{{- range $group, $given := .Values.workers }}
{{- $machines := printf "%s-%s-%s" $name $group ($given.type | sha256sum | trunc 6) }}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: {{ $name }}-{{ $group }}}
spec:
  clusterName: {{ $name }}
  replicas: {{ $given.count }}
  template:
    spec:
      clusterName: {{ $name }}
      version: v{{ $.Values.version }}
      bootstrap: {dataSecretName: join}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: {{ $machines }}}
{{- include "cluster.template" (dict "name" $machines "type" $given.type) }}
{{- end }}
