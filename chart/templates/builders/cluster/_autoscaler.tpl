{{/* Takes the release. Prints the cluster autoscaler's Deployment, and its rights in the release's namespace. */}}
{{- define "nodemill.autoscaler" }}
  {{- $name := include "nodemill.shorten" (list (print .cluster "-autoscaler") 63) }}
  {{- /* A selector cannot change, and with this one we can take over the openstack-cluster chart's Deployment. */}}
  {{- $selector := dict (print .prefix "/cluster") .cluster (print .prefix "/component") "autoscaler" }}
  {{- $metadata := dict "name" $name "namespace" .namespace "labels" (set (omit $selector) "virt.dev/release" .name) }}
  {{- $given := .settings.autoscaler }}
  {{- $fixed := .fixed.autoscaler }}
  {{- $pod := set (pick $given "imagePullSecrets" "tolerations" "affinity" "topologySpreadConstraints") "securityContext" $given.podSecurityContext }}
  {{- $container := pick $given "securityContext" "resources" }}
  {{- template "nodemill.compact" $pod }}
  {{- template "nodemill.compact" $container }}
---
apiVersion: v1
kind: ServiceAccount
metadata:{{ template "nodemill.value" (list . $metadata 0) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:{{ template "nodemill.value" (list . $metadata 0) }}
rules:{{ template "nodemill.value" (list . $fixed.rules 0) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:{{ template "nodemill.value" (list . $metadata 0) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson $name }}
subjects:
- kind: ServiceAccount
  name: {{ toJson $name }}
  namespace: {{ toJson .namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:{{ template "nodemill.value" (list . $metadata 0) }}
spec:
  replicas: 1
  selector:
    matchLabels:{{ template "nodemill.value" (list . $selector 4) }}
  template:
    metadata:
      labels:{{ template "nodemill.value" (list . $selector 6) }}
    spec:
      serviceAccountName: {{ toJson $name }}
      containers:
      - image: {{ print $given.image.repository ":" (include "nodemill.text" $given.image.tag) | toJson }}
        imagePullPolicy: {{ toJson $given.image.pullPolicy }}
        args:
        {{- range append $fixed.args (printf $fixed.discovery .namespace .cluster) }}
        - {{ toJson . }}
        {{- end }}
        {{- range $flag, $value := $given.extraArgs }}
        - {{ print "--" $flag "=" (include "nodemill.text" $value) | toJson }}
        {{- end }}
        {{- template "nodemill.fields" (list . $fixed.container 8) }}
        {{- template "nodemill.fields" (list . $container 8) }}
      volumes:
      - name: kubeconfig
        secret:
          secretName: {{ print .cluster "-kubeconfig" | toJson }}
      {{- with $given.nodeSelector }}
      nodeSelector:
        {{- range $label, $value := . }}
        {{ toJson $label }}: {{ include "nodemill.text" $value | toJson }}
        {{- end }}
      {{- end }}
      {{- template "nodemill.fields" (list . $pod 6) }}
{{- end }}
