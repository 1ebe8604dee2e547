{{/* Sets the release's .policy, by the name of each group that `rollout` applies to, and each such pool's .revision. */}}
{{- define "nodemill.policy" }}
  {{- $order := (.settings.rollout).order | default list }}
  {{- $waves := dict }}
  {{- range $index, $names := $order }}
    {{- range $names }}
      {{- if hasKey $waves . }}
        {{- printf $.messages.repeatedInOrder . | fail }}
      {{- else if not (hasKey $.namedGroups .) }}
        {{- printf $.messages.unknownInOrder . | fail }}
      {{- end }}
      {{- $_ := set $waves . (add1 $index) }}
    {{- end }}
  {{- end }}
  {{- $_ := set $waves "control-plane" 0 }}
  {{- range values .groups | concat (list .controlPlane | compact) }}
    {{- if and (hasKey .settings "rollout") (ne .settings.rolloutStrategy.type "OnDelete") (not .zone) }}
      {{- template "nodemill.policyEntry" . }}
      {{- $pools := list }}
      {{- range .pools | default (list .) }}
        {{- template "nodemill.revision" . }}
        {{- $pools = append $pools (list .objectName .revision) }}
      {{- end }}
      {{- $_ := set .entry "wave" (hasKey $waves .name | ternary (index $waves .name) (len $order | add1)) }}
      {{- $_ := set $.policy .name (set .entry "pools" $pools) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Sets the pool's .revision, which changes with all that replaces its machines. */}}
{{- define "nodemill.revision" }}
  {{- $covered := list }}
  {{- if .hasVNodes }}
    {{- range .slots }}
      {{- $covered = append $covered .checksum }}
    {{- end }}
  {{- else if eq .component "control-plane" }}
    {{- $covered = list .machine.name .config .version }}
  {{- else }}
    {{- $covered = list .machine.name .bootstrap.name .version (or .failureDomain (include "nodemill.text" .settings.failureDomain)) }}
  {{- end }}
  {{- $_ := set . "revision" (toRawJson $covered | sha256sum | trunc 8) }}
{{- end }}

{{/* Sets the group's .entry. */}}
{{- define "nodemill.policyEntry" }}
  {{- $isControlPlane := eq .component "control-plane" }}
  {{- /* Cluster API replaces a control plane's machines itself, so only a window can hold it, before it is written. */}}
  {{- $own := $isControlPlane | ternary dict .settings.rollout }}
  {{- $canaries := hasKey $own "canary" | ternary (dig "canary" "machines" 1 $own) 0 | int64 }}
  {{- $soak := $canaries | ne 0 | ternary (dig "canary" "soak" 0 $own) 0 | include "nodemill.seconds" | atoi }}
  {{- $age := include "nodemill.seconds" ($own.maxMachineAge | default 0) | atoi }}
  {{- $windows := list }}
  {{- $longest := 0 }}
  {{- range .settings.rollout.windows }}
    {{- $window := dict "in" . "release" $.release }}
    {{- template "nodemill.window" $window }}
    {{- $windows = append $windows $window.out }}
    {{- $longest = max $longest $window.out.seconds }}
  {{- end }}
  {{- if and $windows (le $longest $soak) }}
    {{- printf .release.messages.longSoak .name | fail }}
  {{- else if and $age .hasVNodes }}
    {{- template "nodemill.checkRoomForAged" . }}
  {{- end }}
  {{- $_ := set . "entry" (dict
    "kind" ($isControlPlane | ternary "KubeadmControlPlane" (.hasVNodes | empty | ternary "MachineDeployment" "VNodeGroup"))
    "canaries" $canaries
    "soakSeconds" $soak
    "windows" $windows
    "maxAgeSeconds" $age
    "startupSeconds" (include "nodemill.seconds" .settings.healthCheck.spec.nodeStartupTimeout | atoi)
  ) }}
{{- end }}

{{/* Spells out the window .in as .out. */}}
{{- define "nodemill.window" }}
  {{- $days := list }}
  {{- range list "Mon" "Tue" "Wed" "Thu" "Fri" "Sat" "Sun" }}
    {{- if or (not (kindIs "slice" $.in.days)) (has . $.in.days) }}
      {{- $days = append $days . }}
    {{- end }}
  {{- end }}
  {{- $start := printf "%05s" .in.start }}
  {{- $seconds := include "nodemill.seconds" .in.duration | atoi }}
  {{- $zone := .in.timeZone | default "UTC" }}
  {{- if not (and $days $seconds (le $seconds 604800)) }}
    {{- printf .release.messages.emptyWindow $start | fail }}
  {{- else if not (.release.root.Files.Get "files/time-zones.txt" | splitList "\n" | has $zone) }}
    {{- printf .release.messages.unknownTimeZone $zone | fail }}
  {{- end }}
  {{- $_ := set . "out" (dict "days" $days "start" $start "seconds" $seconds "timeZone" $zone) }}
{{- end }}

{{- define "nodemill.checkRoomForAged" }}
  {{- $budget := .settings.rolloutStrategy.rollingUpdate }}
  {{- $machines := $budget.maxUnavailable }}
  {{- if kindIs "string" $machines }}
    {{- $machines = div (trimSuffix "%" $machines | atoi | mul .maximum) 100 }}
  {{- end }}
  {{- if and .maximum (not $machines) $budget.maxSurge (not (deepEqual $budget.maxSurge "0%")) }}
    {{- printf .release.messages.agedWithoutRoom .name | fail }}
  {{- end }}
{{- end }}
