{{/* Prints the VNodes' admission policies. Each release has its own, so that removing one leaves the others guarded. */}}
{{- define "nodemill.vnodePolicies" }}
  {{- range $purpose, $given := .root.Files.Get "files/policies.yaml" | fromYaml }}
    {{- if hasPrefix "vnodes-" $purpose }}
      {{- template "nodemill.boundPolicy" (list $ $purpose $given.policy $given.binding) }}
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
  {{- $variables := prepend $given.policy.variables (dict "name" "types" "expression" (toJson $most)) }}
  {{- template "nodemill.boundPolicy" (list . "gpujobs" (set $given.policy "variables" $variables) $given.binding) }}
{{- end }}

{{/* Takes the release, a purpose, and the specs of a policy and its binding. Prints both, for the release's namespace. */}}
{{- define "nodemill.boundPolicy" }}
  {{- $release := index . 0 }}
  {{- $name := printf "%s.%s.%s" (index . 1) $release.namespace $release.name }}
  {{- $policy := index . 2 }}
  {{- $binding := index . 3 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ toJson $name }}
  labels:
    virt.dev/namespace: {{ toJson $release.namespace }}
    virt.dev/release: {{ toJson $release.name }}
spec:
  matchConstraints:
    {{- /* The policy selects the namespace too. Until it is ready it denies all that it matches, whatever its binding says. */}}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ toJson $release.namespace }}
    {{- template "nodemill.fields" (list $release $policy.matchConstraints 4) }}
  {{- template "nodemill.fields" (list $release (omit $policy "matchConstraints") 2) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ toJson $name }}
  labels:
    virt.dev/namespace: {{ toJson $release.namespace }}
    virt.dev/release: {{ toJson $release.name }}
spec:
  policyName: {{ toJson $name }}
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ toJson $release.namespace }}
  {{- template "nodemill.fields" (list $release $binding 2) }}
{{- end }}
