{{/*
Objects are written as literal YAML, and every value in them goes through toJson or nodemill.value. JSON keeps text such
as "no" or "08" a string, and it escapes "<", so Helm cannot delete "<no value>" from it. Keys that users choose go
through toJson too.
*/}}

{{/*
Takes the release, a free-form value and the indent of its key. Prints what follows the key's colon: block YAML, or else
JSON. JSON is for large releases, where toYaml would take most of the time, and for text that a block would damage:
- "<no value>", which Helm deletes from all output;
- white space at the end, because Helm trims each document;
- U+2028 and U+2029, which YAML counts as line breaks but we would not indent;
- "<<" and "=", which toYaml leaves unquoted although YAML 1.1 gives them types of their own.
*/}}
{{- define "nodemill.value" }}
  {{- $yaml := "" }}
  {{- if (index . 0).isSmall }}
    {{- $yaml = toYaml (dict "key" (index . 1)) }}
  {{- end }}
  {{- $isFit := and $yaml (eq $yaml (trim $yaml)) }}
  {{- /* regexMatch compiles its pattern on every call, so it only gets text that may match. */}}
  {{- if and $isFit (or (contains "<" $yaml) (contains "+" $yaml) (contains " =" $yaml) (contains "\u2028" $yaml) (contains "\u2029" $yaml)) }}
    {{- $isFit = not (regexMatch "<no value>|[|][0-9]?[+]|[\u2028\u2029]|(?m) (<<|=):?( |$)" $yaml) }}
  {{- end }}
  {{- if $isFit }}
    {{- trimPrefix "key:" $yaml | replace "\n" (nindent (index . 2) "") }}
  {{- else }} {{ toJson (index . 1) }}
  {{- end }}
{{- end }}

{{/* Takes the release, a dict and an indent. Prints its fields as they are. Their names are ours, and need no quotes. */}}
{{- define "nodemill.fields" }}
  {{- $release := index . 0 }}
  {{- $indent := index . 2 }}
  {{- range $name, $value := index . 1 }}
    {{- nindent $indent $name }}:{{ template "nodemill.value" (list $release $value $indent) }}
  {{- end }}
{{- end }}

{{/* Takes the release and a whole object from one of the files that both engines share. Prints it. */}}
{{- define "nodemill.write" }}
---
  {{- template "nodemill.fields" (append . 0) }}
{{- end }}
