{{/* The admission policies. Each release has its own, so that removing one leaves the others guarded. */}}
{{- define "nodemill.vnodePolicies" }}
  {{- range $purpose, $given := .root.Files.Get "files/policies.yaml" | fromYaml }}
    {{- if hasPrefix "vnodes-" $purpose }}
      {{- template "nodemill.boundPolicy" (list $ $purpose $given) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "nodemill.gpuJobPolicy" }}
  {{- $given := (.root.Files.Get "files/policies.yaml" | fromYaml).gpujobs }}
  {{- $most := dict }}
  {{- range $name, $type := .jobTypes }}
    {{- $_ := set $most $name .most }}
  {{- end }}
  {{- /* JSON of plain names and numbers is CEL too. */}}
  {{- $_ := set $given.policy "variables" (prepend $given.policy.variables (dict "name" "types" "expression" (toJson $most))) }}
  {{- template "nodemill.boundPolicy" (list . "gpujobs" $given) }}
{{- end }}

{{/* Takes the release, a purpose, and its .policy and .binding. Prints both. */}}
{{- define "nodemill.boundPolicy" }}
  {{- $release := index . 0 }}
  {{- $given := index . 2 }}
  {{- /* The policy selects the namespace too. Until it is ready it denies all that it matches, whatever its binding says. */}}
  {{- $inNamespace := dict "matchLabels" (dict "kubernetes.io/metadata.name" $release.namespace) }}
  {{- $name := printf "%s.%s.%s" (index . 1) $release.namespace $release.name }}
  {{- $metadata := dict "name" $name "labels" (dict "virt.dev/release" $release.name "virt.dev/namespace" $release.namespace) }}
  {{- $_ := set $given.policy.matchConstraints "namespaceSelector" $inNamespace }}
  {{- $_ := set $given.binding "policyName" $name }}
  {{- $_ := set $given.binding "validationActions" (list "Deny") }}
  {{- $_ := set $given.binding "matchResources" (dict "namespaceSelector" $inNamespace) }}
  {{- range $kind, $spec := dict "ValidatingAdmissionPolicy" $given.policy "ValidatingAdmissionPolicyBinding" $given.binding }}
    {{- $object := dict "apiVersion" "admissionregistration.k8s.io/v1" "kind" $kind "metadata" $metadata "spec" $spec }}
    {{- template "nodemill.write" (list $release $object) }}
  {{- end }}
{{- end }}
