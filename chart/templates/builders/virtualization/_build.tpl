{{/* Prints the HyperConverged resource, under the only name that its CRD allows. It is kept, as deleting it may delete every VM. */}}
{{- define "nodemill.hyperConverged" }}
  {{- $metadata := dict
    "name" "kubevirt-hyperconverged"
    "namespace" .settings.virtualization.namespace
    "labels" (dict "virt.dev/release" .name "virt.dev/namespace" .namespace)
    "annotations" .tables.keptAnnotations
  }}
  {{- $object := dict "apiVersion" "hco.kubevirt.io/v1beta1" "kind" "HyperConverged" "metadata" $metadata "spec" .hyperConverged }}
  {{- template "nodemill.write" (list . $object) }}
{{- end }}
