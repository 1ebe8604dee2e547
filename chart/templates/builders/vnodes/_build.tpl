{{/* Prints a VNode for each of the group's slots. */}}
{{- define "nodemill.vnodes" }}
  {{- range .slots }}
    {{- $labels := set (set (omit $.objectLabels) "virt.dev/slot" (toString .number)) "virt.dev/immutability" "enforced" }}
    {{- $object := dict "apiVersion" "virt.dev/v1alpha1" "kind" "VNode" "spec" .spec }}
    {{- template "nodemill.templateObject" (dict "group" $ "template" . "labels" $labels "object" $object) }}
  {{- end }}
{{- end }}

{{/* Prints the VNodeGroup that lists them. */}}
{{- define "nodemill.vnodeGroup" }}
  {{- $settings := .settings }}
  {{- $members := list }}
  {{- range .slots }}
    {{- $members = append $members (set (set (omit .own) "slot" .number) "name" .name) }}
  {{- end }}
  {{- $rollout := set (omit $settings.rolloutStrategy.rollingUpdate) "type" $settings.rolloutStrategy.type }}
  {{- if .isReplacedInPlace }}
    {{- $_ := set $rollout "maxSurge" 0 }}
  {{- end }}
  {{- $spec := dict
    "replicas" .maximum
    "members" $members
    "template" .template
    "rollout" $rollout
    "deletionProtection" $settings.deletionProtection
    "nodeDrainTimeoutSeconds" (include "nodemill.seconds" $settings.nodeDrainTimeout | atoi)
  }}
  {{- if $settings.paused }}
    {{- $_ := set $spec "paused" true }}
  {{- end }}
  {{- with $settings.gpus.count }}
    {{- $_ := set $spec "gpus" . }}
  {{- end }}
  {{- with $settings.readyPort }}
    {{- $_ := set $spec "readyPort" . }}
  {{- end }}
  {{- with include "nodemill.seconds" ($settings.rolloutStrategy.pauseBetweenBatches | default 0) | atoi }}
    {{- $_ := set $spec "pauseBetweenBatchesSeconds" . }}
  {{- end }}
  {{- with .syncedLabels }}
    {{- $_ := set $spec "nodeLabels" . }}
  {{- end }}
  {{- if $settings.healthCheck.enabled }}
    {{- $given := $settings.healthCheck.spec }}
    {{- $conditions := dict "in" $given.unhealthyConditions }}
    {{- template "nodemill.conditions" $conditions }}
    {{- $check := set (pick $given "maxUnhealthy" "unhealthyRange") "unhealthyConditions" $conditions.out }}
    {{- $_ := set $check "nodeStartupTimeoutSeconds" (include "nodemill.seconds" $given.nodeStartupTimeout | atoi) }}
    {{- template "nodemill.compact" $check }}
    {{- $_ := set $spec "healthCheck" $check }}
  {{- end }}
  {{- $object := dict "apiVersion" "virt.dev/v1alpha1" "kind" "VNodeGroup" "spec" $spec }}
  {{- template "nodemill.groupObject" (dict "group" . "annotations" .protection "object" $object) }}
{{- end }}

{{/* Prints the group's allocation, even when empty: a kept object would otherwise hold its old addresses for ever. */}}
{{- define "nodemill.allocation" }}
  {{- $entries := list }}
  {{- if .ranges }}
    {{- range .slots }}
      {{- $owner := print $.objectName "/" .number }}
      {{- $entries = append $entries (dict "ipAddress" .own.staticIP "hwAddress" .own.macAddress "owner" $owner) }}
    {{- end }}
  {{- end }}
  {{- $object := dict "apiVersion" "virt.dev/v1alpha1" "kind" "StaticIPAllocation" "allocations" $entries }}
  {{- template "nodemill.groupObject" (dict "group" . "annotations" .protection "object" $object) }}
{{- end }}

{{/*
Prints the release's allocation for reservedIPs, even when empty: Helm would delete it only after creating the VNode that
takes its last address. No group's name has a dot, so no group can take this one.
*/}}
{{- define "nodemill.reservedAllocation" }}
  {{- $labels := dict (print .prefix "/cluster") .cluster "virt.dev/release" .name }}
  {{- $metadata := dict "name" (print .name ".reserved") "namespace" .namespace "labels" $labels }}
  {{- $object := dict "apiVersion" "virt.dev/v1alpha1" "kind" "StaticIPAllocation" "allocations" .reservations }}
  {{- template "nodemill.write" (list . (set $object "metadata" $metadata)) }}
{{- end }}
