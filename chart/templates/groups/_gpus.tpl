{{/* For a group with GPUs: sets its .card, and adds their label to its .syncedLabels. */}}
{{- define "nodemill.gpuLabels" }}
  {{- $gpus := .settings.gpus }}
  {{- $card := dict "pciSelector" ($gpus.pciSelector | default "" | lower) "mediatedType" $gpus.mediatedType }}
  {{- template "nodemill.compact" $card }}
  {{- if gt (len $card) 1 }}
    {{- printf .release.messages.bothSet .name "gpus.pciSelector" "gpus.mediatedType" | fail }}
  {{- end }}
  {{- $_ := set . "card" $card }}
  {{- $_ := replace "/" "." $gpus.resourceName | trunc -63 | trimAll "-._" | set .syncedLabels .release.tables.gpuLabel }}
{{- end }}
