{{/* Prints the HyperConverged resource, under the only name that its CRD allows. It is kept, as deleting it may delete every VM. */}}
{{- define "nodemill.hyperConverged" }}
---
apiVersion: hco.kubevirt.io/v1beta1
kind: HyperConverged
metadata:
  name: kubevirt-hyperconverged
  namespace: {{ toJson .settings.virtualization.namespace }}
  labels:
    virt.dev/namespace: {{ toJson .namespace }}
    virt.dev/release: {{ toJson .name }}
  annotations:
    {{- .keptAnnotationLines }}
spec:{{ template "nodemill.value" (list . .hyperConverged 0) }}
{{- end }}
