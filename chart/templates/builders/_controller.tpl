{{/*
Sets the release's .controllerSettings: the values that the controller reads, with the drivers that it runs.
Sets .controllerRunsVNodes, unless it is there only for `rollout` and so needs neither our CRDs nor any right to VNodes.
*/}}
{{- define "nodemill.controllerSettings" }}
  {{- $given := dict "base" dict "override" (.root.Values.drivers | default dict) }}
  {{- template "nodemill.merge" $given }}
  {{- $drivers := dict }}
  {{- range omit .mentionedDrivers "clusterapi" | keys }}
    {{- $_ := set $drivers . (index $given.out . | default dict) }}
  {{- end }}
  {{- $join := pick .settings.join "enabled" "kubeconfigSecret" }}
  {{- $controller := pick .settings.controller "credentialsSecret" "defaultDriver" "defaultImage" }}
  {{- template "nodemill.compact" $join }}
  {{- template "nodemill.compact" $controller }}
  {{- $_ := set . "controllerSettings" (dict
    "drivers" (.managesMachines | ternary $drivers dict)
    "join" (.managesMachines | ternary $join (dict "enabled" false))
    "controller" $controller
    "uninstallStrategy" .settings.uninstallStrategy
    "hostDevices" (keys .hostDevices | sortAlpha)
    "gpuJobTypes" .jobTypes
  ) }}
  {{- range .policy }}
    {{- if ne .kind "VNodeGroup" }}
      {{- $_ := set $.controllerSettings "clusterAPI" $.cluster }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "controllerRunsVNodes" (or .controllerSettings.drivers (not .controllerSettings.clusterAPI)) }}
{{- end }}

{{/* Takes the release and the bundle. Gives the bundle's Role the rules that this release needs. */}}
{{- define "nodemill.controllerRules" }}
  {{- $release := index . 0 }}
  {{- $parts := index . 1 }}
  {{- $role := index $parts.always 1 }}
  {{- $needs := dict "gpuJobs" $release.jobTypes "rollout" $release.policy "clusterAPI" $release.controllerSettings.clusterAPI }}
  {{- range $release.groups }}
    {{- $surge := .settings.rolloutStrategy.rollingUpdate.maxSurge }}
    {{- if and .revision (not .hasVNodes) $surge (not (deepEqual $surge "0%")) }}
      {{- $_ := set $needs "surge" true }}
    {{- end }}
  {{- end }}
  {{- $rules := $release.controllerRunsVNodes | empty | ternary $parts.rules.withoutVNodes $role.rules }}
  {{- range list "gpuJobs" "rollout" "clusterAPI" "surge" }}
    {{- if index $needs . }}
      {{- $rules = concat $rules (index $parts.rules .) }}
    {{- end }}
  {{- end }}
  {{- $_ := set $role "rules" $rules }}
{{- end }}

{{/* Prints the controller's Deployment, with its settings and the rights that this release needs. */}}
{{- define "nodemill.controller" }}
  {{- $settings := .controllerSettings }}
  {{- $bundle := dict "release" . "file" "controller.yaml" }}
  {{- template "nodemill.bundle" $bundle }}
  {{- $parts := $bundle.out }}
  {{- $objects := $parts.always }}
  {{- template "nodemill.controllerRules" (list . $parts) }}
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
  {{- range $objects }}
    {{- template "nodemill.write" (list $ .) }}
  {{- end }}
  {{- template "nodemill.write" (list . $parts.secret) }}
data:
  values.json: {{ toRawJson $settings | b64enc | toJson }}
  {{- template "nodemill.controllerDeployment" (list . $parts) }}
{{- end }}

{{/* Takes the release and the bundle. Prints the Deployment: the bundle's fixed fields, and those that the values decide. */}}
{{- define "nodemill.controllerDeployment" }}
  {{- $release := index . 0 }}
  {{- $parts := index . 1 }}
  {{- $given := $release.settings.controller }}
  {{- $spec := $parts.deployment.spec }}
  {{- $pod := $spec.template.spec }}
  {{- $container := $parts.container }}
  {{- $limits := dict "cpu" (include "nodemill.text" $given.cpu) "memory" (include "nodemill.text" $given.memory) }}
  {{- template "nodemill.compact" $limits }}
  {{- template "nodemill.write" (list $release (omit $parts.deployment "spec")) }}
spec:
  replicas: {{ toJson $given.replicas }}
  {{- template "nodemill.fields" (list $release (omit $spec "template") 2) }}
  template:
    metadata:
      {{- template "nodemill.fields" (list $release $spec.template.metadata 6) }}
      annotations:
        {{- /* The controller reads its settings once, so a change must restart it. */}}
        virt.dev/settings: {{ toRawJson $release.controllerSettings | sha256sum | toJson }}
    spec:
      containers:
      - name: {{ toJson $container.name }}
        image: {{ toJson $given.image }}
        args:
        {{- range $container.args }}
        - {{ toJson . }}
        {{- end }}
        - "--port={{ int $given.port }}"
        ports:
        - name: http
          containerPort: {{ toJson $given.port }}
        resources:
          limits:{{ template "nodemill.value" (list $release $limits 10) }}
        {{- template "nodemill.fields" (list $release (omit $container "name" "args" "volumeMounts") 8) }}
        volumeMounts:
        {{- range $container.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
        {{- if $given.credentialsSecret }}
        - {{ toJson $parts.credentialsMount }}
        {{- end }}
      volumes:
      {{- range $pod.volumes }}
      - {{ toJson . }}
      {{- end }}
      {{- with $given.credentialsSecret }}
      - name: credentials
        secret:
          secretName: {{ toJson . }}
          defaultMode: {{ toJson $parts.credentialsMode }}
      {{- end }}
      {{- template "nodemill.fields" (list $release (omit $pod "volumes") 6) }}
      {{- with $given.imagePullSecrets }}
      imagePullSecrets:
      {{- range . }}
      - name: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- with $given.nodeSelector }}
      nodeSelector:
        {{- range $label, $value := . }}
        {{ toJson $label }}: {{ include "nodemill.text" $value | toJson }}
        {{- end }}
      {{- end }}
      {{- with $given.tolerations }}
      tolerations:
      {{- range . }}
      - key: {{ toJson .key }}
        {{- with include "nodemill.text" .value }}
        value: {{ toJson . }}
        {{- end }}
        {{- template "nodemill.fields" (list $release (omit . "key" "value") 8) }}
      {{- end }}
      {{- end }}
{{- end }}
