{{/*
Sets the release's .groups, by name: each enabled group with its keys merged, checked and hashed.
Sets .controlPlane to one more, if the release has a cluster.
Sets .isSmall if someone might read the output, so that block YAML is worth its time.
*/}}
{{- define "nodemill.groups" }}
  {{- $_ := set . "groups" dict }}
  {{- if .settings.enabled }}
    {{- template "nodemill.namedGroups" . }}
  {{- end }}
  {{- range $name, $overrides := .namedGroups }}
    {{- $group := dict "name" $name "component" "worker" "overrides" $overrides "release" $ }}
    {{- template "nodemill.settings" $group }}
    {{- if $group.settings.enabled }}
      {{- template "nodemill.refuseUnusable" $group }}
      {{- $_ := set $.groups $name (set $group "hasVNodes" (ne $group.driver "clusterapi")) }}
    {{- end }}
  {{- end }}

  {{- $patterns := .tables.patterns }}
  {{- $label := print .prefix "/node-group" }}
  {{- $_ := set . "prefixStopsKubelet" (and (regexMatch $patterns.kubernetesLabel $label) (not (regexMatch $patterns.kubeletLabel $label))) }}
  {{- template "nodemill.checkVNodeLimits" . }}
  {{- range .groups }}
    {{- template "nodemill.groupNames" . }}
    {{- if .settings.failureDomains }}
      {{- template "nodemill.checkZones" . }}
    {{- end }}
    {{- if .hasVNodes }}
      {{- template "nodemill.resolveVNodes" . }}
    {{- else }}
      {{- template "nodemill.resolveClusterAPI" . }}
    {{- end }}
  {{- end }}
  {{- if and .settings.enabled .settings.cluster.enabled }}
    {{- template "nodemill.resolveCluster" . }}
  {{- end }}
  {{- template "nodemill.checkAddresses" . }}

  {{- $_ := set (set . "jobTypes" dict) "policy" dict }}
  {{- if .settings.enabled }}
    {{- template "nodemill.hyperConvergedSpec" . }}
    {{- template "nodemill.jobTypes" . }}
    {{- range values .groups }}
      {{- if and .zones (not .hasVNodes) }}
        {{- template "nodemill.splitByZone" . }}
      {{- end }}
    {{- end }}
    {{- template "nodemill.checkObjectNames" . }}
    {{- template "nodemill.policy" . }}
  {{- end }}
  {{- if eq .settings.side "management" }}
    {{- $_ := set (unset . "hyperConverged") "jobTypes" dict }}
  {{- else if not .managesMachines }}
    {{- $_ := set (set (set (unset . "controlPlane") "groups" dict) "hostDevices" dict) "policy" dict }}
  {{- end }}
  {{- $_ := set . "isSmall" (and (le (len .groups) 100) (le .vnodeCount 400)) }}
{{- end }}

{{- define "nodemill.resolveCluster" }}
  {{- $group := dict "name" "control-plane" "component" "control-plane" "driver" "clusterapi" "release" . }}
  {{- template "nodemill.controlPlaneSettings" $group }}
  {{- template "nodemill.refuseUnusable" $group }}
  {{- template "nodemill.checkLimits" $group }}
  {{- template "nodemill.resolveControlPlane" $group }}
  {{- template "nodemill.infrastructure" $group }}
  {{- $_ := set . "controlPlane" $group }}
{{- end }}

{{- define "nodemill.checkObjectNames" }}
  {{- $holders := dict }}
  {{- with .controlPlane }}
    {{- $_ := set $holders .objectName .name }}
  {{- end }}
  {{- range $group := .groups }}
    {{- range $name := list .objectName (.settings.pinnedNames).machineHealthCheck }}
      {{- if $name }}
        {{- $holder := or (index $holders $name) $group.name }}
        {{- if ne $holder $group.name }}
          {{- printf $.messages.sharedObjectName $holder $group.name $name | fail }}
        {{- end }}
        {{- $_ := set $holders $name $holder }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Sets the release's .namedGroups from the list form or the map form. */}}
{{- define "nodemill.namedGroups" }}
  {{- $named := dict }}
  {{- range $position, $overrides := .root.Values.nodeGroups }}
    {{- $name := kindIs "string" $position | ternary $position $overrides.name }}
    {{- if or (gt (len $name) 63) (not (regexMatch $.tables.patterns.groupName $name)) }}
      {{- printf $.messages.groupName $name | fail }}
    {{- else if eq $name "control-plane" }}
      {{- fail $.messages.reservedName }}
    {{- else if hasKey $named $name }}
      {{- printf $.messages.repeatedName $name | fail }}
    {{- end }}
    {{- $_ := set $named $name $overrides }}
  {{- end }}
  {{- $_ := set . "namedGroups" $named }}
{{- end }}
