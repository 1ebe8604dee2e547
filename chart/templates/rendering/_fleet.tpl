{{/*
Sets the release's .groups, by name: each enabled group with its keys merged, checked and hashed.
Sets .isSmall if someone might read the output, so that block YAML is worth its time.
*/}}
{{- define "nodemill.groups" }}
  {{- $_ := set . "groups" dict }}
  {{- if .settings.enabled }}
    {{- template "nodemill.namedGroups" . }}
  {{- end }}
  {{- range $name, $overrides := .namedGroups }}
    {{- $group := dict "name" $name "overrides" $overrides "release" $ }}
    {{- template "nodemill.settings" $group }}
    {{- if $group.settings.enabled }}
      {{- template "nodemill.refuseUnusable" $group }}
      {{- $_ := set $.groups $name (set $group "hasVNodes" (ne $group.driver "clusterapi")) }}
    {{- end }}
  {{- end }}

  {{- template "nodemill.checkVNodeLimits" . }}
  {{- range .groups }}
    {{- template "nodemill.groupNames" . }}
    {{- if .hasVNodes }}
      {{- template "nodemill.resolveVNodes" . }}
    {{- else }}
      {{- template "nodemill.resolveClusterAPI" . }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.checkObjectNames" . }}
  {{- template "nodemill.checkAddresses" . }}

  {{- $_ := set . "jobTypes" dict }}
  {{- if .settings.enabled }}
    {{- template "nodemill.hyperConvergedSpec" . }}
    {{- template "nodemill.jobTypes" . }}
  {{- end }}
  {{- if eq .settings.side "management" }}
    {{- $_ := set (unset . "hyperConverged") "jobTypes" dict }}
  {{- else if not .managesMachines }}
    {{- $_ := set (set . "groups" dict) "hostDevices" dict }}
  {{- end }}
  {{- $_ := set . "isSmall" (and (le (len .groups) 100) (le .vnodeCount 400)) }}
{{- end }}

{{- define "nodemill.checkObjectNames" }}
  {{- $holders := dict }}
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
