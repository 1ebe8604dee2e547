{{/* Sets the group's .imageName. It avoids Helm's tpl, which accepts templates that the renderer cannot run. */}}
{{- define "nodemill.imageName" }}
  {{- $template := include "nodemill.text" .settings.machineImage }}
  {{- template "nodemill.checkImageLength" (list . $template) }}
  {{- $literals := regexSplit .release.tables.image.action $template -1 }}
  {{- $name := first $literals }}
  {{- range $index, $action := regexFindAll .release.tables.image.action $template -1 }}
    {{- $name = print $name (include "nodemill.imageAction" (list $ $action)) (index $literals (add1 $index)) }}
  {{- end }}
  {{- $_ := set . "imageName" $name }}
{{- end }}

{{/* Takes a group and one action in double braces. Prints its value. */}}
{{- define "nodemill.imageAction" }}
  {{- $group := index . 0 }}
  {{- $action := index . 1 }}
  {{- $release := $group.release }}
  {{- $rules := $release.tables.image }}
  {{- if not (regexMatch $rules.grammar $action) }}
    {{- printf $release.messages.imageSyntax $group.name $action | fail }}
  {{- end }}
  {{- $tokens := regexFindAll $rules.token $action -1 }}
  {{- $source := first $tokens }}
  {{- $path := slice (splitList "." $source) 2 }}
  {{- if has (first $path) $release.keys.notInImageNames }}
    {{- printf $release.messages.imageSecret $group.name $source | fail }}
  {{- end }}

  {{- $setting := dict "in" $release.settings "path" $path }}
  {{- template "nodemill.lookup" $setting }}
  {{- $builtin := dict
    ".Release.Name" $release.name
    ".Release.Namespace" $release.namespace
    ".Values.kubernetesVersion" $group.version
  }}
  {{- $value := dig $source $setting.out $builtin }}
  {{- $text := include "nodemill.text" $value }}
  {{- $hasFallback := and (not $text) (has "default" $tokens) }}
  {{- if or (has (kindOf $value) (list "map" "slice")) (not (or $hasFallback (regexMatch $rules.plainText $text))) }}
    {{- printf $release.messages.imageValue $group.name $source | fail }}
  {{- end }}

  {{- $call := list }}
  {{- range $token := append (rest $tokens) "|" }}
    {{- if ne $token "|" }}
      {{- $call = append $call (trimAll "\"" $token) }}
    {{- else if $call }}
      {{- template "nodemill.checkImageLength" (list $group $text) }}
      {{- $text = include "nodemill.imageFunction" (append $call $text) }}
      {{- $call = list }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.checkImageLength" (list $group $text) }}
  {{- $text }}
{{- end }}

{{/* Takes a group and text. It runs before every call, as each replace can multiply the length. */}}
{{- define "nodemill.checkImageLength" }}
  {{- $group := index . 0 }}
  {{- $longest := int $group.release.tables.image.longest }}
  {{- if and (gt (len (index . 1)) $longest) (gt (trunc 16384 (index . 1) | splitList "" | len) $longest) }}
    {{- printf $group.release.messages.longImage $group.name (toString $longest) | fail }}
  {{- end }}
{{- end }}

{{/* Takes a function's name, its arguments, and the piped text. Prints the result. */}}
{{- define "nodemill.imageFunction" }}
  {{- $function := first . }}
  {{- $text := last . }}
  {{- if eq $function "default" }}{{ default (index . 1) $text }}
  {{- else if eq $function "lower" }}{{ lower $text }}
  {{- else if eq $function "replace" }}{{ replace (index . 1) (index . 2) $text }}
  {{- else if eq $function "toString" }}{{ $text }}
  {{- else if eq $function "trim" }}{{ trim $text }}
  {{- else if eq $function "trimPrefix" }}{{ trimPrefix (index . 1) $text }}
  {{- else if eq $function "trimSuffix" }}{{ trimSuffix (index . 1) $text }}
  {{- else if eq $function "trunc" }}{{ trunc (index . 1 | atoi) $text }}
  {{- else if eq $function "upper" }}{{ upper $text }}
  {{- end }}
{{- end }}
