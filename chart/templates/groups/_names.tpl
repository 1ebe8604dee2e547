{{/* Sets the group's .objectName, and the .templateStem to which its templates add their checksums. */}}
{{- define "nodemill.groupNames" }}
  {{- $fullName := print .release.cluster "-" .name }}
  {{- $_ := set . "objectName" (or (.settings.pinnedNames).machineDeployment (include "nodemill.shorten" (list $fullName 63))) }}
  {{- $_ := set . "templateStem" (include "nodemill.shorten" (list $fullName 54)) }}
{{- end }}

{{/* Takes a group and a length. Prints the start of the names of its VNodes whose slot and checksum are that long. */}}
{{- define "nodemill.vnodeStem" }}
  {{- $group := index . 0 }}
  {{- template "nodemill.shorten" (list (print $group.release.cluster "-" $group.name) (sub 63 (index . 1))) }}
{{- end }}

{{/* Takes a group, a field of it, and what a template's checksum covers. Sets the template's .name and .checksum there. */}}
{{- define "nodemill.template" }}
  {{- $group := index . 0 }}
  {{- $checksum := index . 2 | toRawJson | sha256sum }}
  {{- $name := print $group.templateStem "-" (trunc 8 $checksum) }}
  {{- $_ := set $group (index . 1) (dict "name" $name "checksum" $checksum) }}
{{- end }}

{{/* Takes a template and its pin. While their checksums match, the group uses the pinned name and renders no template. */}}
{{- define "nodemill.pinned" }}
  {{- $ours := index . 0 }}
  {{- with index . 1 }}
    {{- if eq .checksum $ours.checksum }}
      {{- $_ := set (set $ours "name" .name) "isPinned" true }}
    {{- end }}
  {{- end }}
{{- end }}
