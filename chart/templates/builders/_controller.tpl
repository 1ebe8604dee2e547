{{/* Sets the release's .controllerSettings: the values that the controller reads, with the drivers that it runs. */}}
{{- define "nodemill.controllerSettings" }}
  {{- $given := dict "base" dict "override" (.root.Values.drivers | default dict) }}
  {{- template "nodemill.merge" $given }}
  {{- $drivers := dict }}
  {{- range $name, $_ := omit .mentionedDrivers "clusterapi" }}
    {{- $_ := set $drivers $name (index $given.out $name | default dict) }}
  {{- end }}
  {{- $join := pick .settings.join "enabled" "kubeconfigSecret" }}
  {{- $controller := pick .settings.controller "credentialsSecret" "defaultDriver" "defaultImage" }}
  {{- template "nodemill.compact" $join }}
  {{- template "nodemill.compact" $controller }}
  {{- $settings := dict "drivers" $drivers "join" $join "controller" $controller "uninstallStrategy" .settings.uninstallStrategy }}
  {{- if not .managesMachines }}
    {{- $_ := set (set $settings "drivers" dict) "join" (dict "enabled" false) }}
  {{- end }}
  {{- $_ := set (set $settings "hostDevices" (keys .hostDevices | sortAlpha)) "gpuJobTypes" .jobTypes }}
  {{- $_ := set . "controllerSettings" $settings }}
{{- end }}

{{/* Prints the controller's Deployment, with its settings and the rights that this release needs. */}}
{{- define "nodemill.controller" }}
  {{- template "nodemill.controllerSettings" . }}
  {{- $settings := .controllerSettings }}
  {{- $bundle := dict "release" . "file" "controller.yaml" }}
  {{- template "nodemill.bundle" $bundle }}
  {{- $parts := $bundle.out }}
  {{- $objects := $parts.always }}
  {{- if .jobTypes }}
    {{- $role := index $objects 1 }}
    {{- $_ := set $role "rules" (concat $role.rules $parts.rules.gpuJobs) }}
  {{- end }}
  {{- $needs := dict "join" (and .managesMachines (kindIs "map" .root.Values.join)) "kwok" (hasKey $settings.drivers "kwok") }}
  {{- if and (or $needs.join $needs.kwok) (not $settings.join.kubeconfigSecret) }}
    {{- $role := first $parts.nodes }}
    {{- range $purpose, $isNeeded := $needs }}
      {{- if $isNeeded }}
        {{- $_ := set $role "rules" (append $role.rules (index $parts.rules $purpose)) }}
      {{- end }}
    {{- end }}
    {{- $objects = concat $objects $parts.nodes (ternary $parts.join list $settings.join.enabled) }}
  {{- end }}
  {{- $_ := set $parts.secret "data" (dict "values.json" (toRawJson $settings | b64enc)) }}
  {{- template "nodemill.controllerDeployment" (list $parts .settings.controller (toRawJson $settings | sha256sum)) }}
  {{- range concat $objects (list $parts.secret $parts.deployment) }}
    {{- template "nodemill.write" (list $ .) }}
  {{- end }}
{{- end }}

{{/* Takes the bundle, the controller's keys and the checksum of its settings. Completes the bundle's Deployment. */}}
{{- define "nodemill.controllerDeployment" }}
  {{- $parts := index . 0 }}
  {{- $given := index . 1 }}
  {{- $container := $parts.container }}
  {{- $pod := $parts.deployment.spec.template.spec }}
  {{- $limits := dict "cpu" (include "nodemill.text" $given.cpu) "memory" (include "nodemill.text" $given.memory) }}
  {{- template "nodemill.compact" $limits }}
  {{- $_ := set $container "args" (int $given.port | print "--port=" | append $container.args) }}
  {{- $_ := set $container "image" $given.image }}
  {{- $_ := set $container "ports" (list (dict "name" "http" "containerPort" $given.port)) }}
  {{- $_ := set $container "resources" (dict "limits" $limits) }}
  {{- with $given.credentialsSecret }}
    {{- $_ := set $container "volumeMounts" (append $container.volumeMounts $parts.credentialsMount) }}
    {{- $volume := dict "name" "credentials" "secret" (dict "secretName" . "defaultMode" $parts.credentialsMode) }}
    {{- $_ := set $pod "volumes" (append $pod.volumes $volume) }}
  {{- end }}
  {{- range $given.imagePullSecrets }}
    {{- $_ := set $pod "imagePullSecrets" (append ($pod.imagePullSecrets | default list) (dict "name" .)) }}
  {{- end }}
  {{- range $label, $value := $given.nodeSelector }}
    {{- $_ := set $pod "nodeSelector" (set ($pod.nodeSelector | default dict) $label (include "nodemill.text" $value)) }}
  {{- end }}
  {{- range $given.tolerations }}
    {{- $toleration := set (omit .) "value" (include "nodemill.text" .value) }}
    {{- template "nodemill.compact" $toleration }}
    {{- $_ := set $pod "tolerations" (append ($pod.tolerations | default list) $toleration) }}
  {{- end }}
  {{- $_ := set $pod "containers" (list $container) }}
  {{- $_ := set $parts.deployment.spec "replicas" $given.replicas }}
  {{- $_ := set $parts.deployment.spec.template.metadata "annotations" (dict "virt.dev/settings" (index . 2)) }}
{{- end }}
