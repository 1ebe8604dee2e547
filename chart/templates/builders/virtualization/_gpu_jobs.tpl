{{/* Fills the release's .jobTypes. Each has its pod's settings and placement, and the .most resources that a job may request. */}}
{{- define "nodemill.jobTypes" }}
  {{- range $name, $given := (.settings.gpuJobs).types }}
    {{- $group := index $.groups .nodeGroup }}
    {{- if not $group }}
      {{- printf $.messages.unknownJobGroup $name .nodeGroup | fail }}
    {{- end }}
    {{- $cpu := include "nodemill.text" ($group.settings.capacity).cpu }}
    {{- with ($group.template).cpu }}
      {{- $cpu = $cpu | default (mul .sockets .cores .threads | toString) }}
    {{- end }}
    {{- $memory := include "nodemill.text" ($group.settings.capacity).memory | default (($group.template).memory).guest }}
    {{- if not (and $cpu $memory) }}
      {{- printf $.messages.unknownJobCapacity $name $group.name | fail }}
    {{- end }}
    {{- $most := dict
      "cpu" (include "nodemill.wholeUnits" (list $.tables.quantityUnits $cpu "") | atoi)
      "memory" (include "nodemill.wholeUnits" (list $.tables.quantityUnits $memory "Gi") | atoi)
      "gpu" ($group.settings.gpus.count | default 0 | int)
    }}
    {{- template "nodemill.scheduling" $group }}
    {{- $type := dict
      "image" .image
      "command" .command
      "tolerations" $group.tolerations
      "nodeSelector" $group.nodeSelector
      "resourceName" $group.settings.gpus.resourceName
      "most" $most
    }}
    {{- template "nodemill.compact" $type }}
    {{- $_ := set $.jobTypes $name $type }}
  {{- end }}
{{- end }}
