{{/*
Takes the release and an object, and prints the object as a YAML document. It is written as JSON, which is YAML too:
- in a release too large for anyone to read, where toYaml would take most of the time;
- if it has text that Helm would damage, which deletes "<no value>" from all output and trims each document.
*/}}
{{- define "nodemill.write" }}
  {{- $object := index . 1 }}
  {{- $yaml := "" }}
  {{- if and (le (len (index . 0).groups) 100) (le (index . 0).vnodeCount 400) }}
    {{- $yaml = toYaml $object }}
  {{- end }}
  {{- $isSafe := and $yaml (eq $yaml (trim $yaml)) (not (contains "<no value>" $yaml)) (not (regexMatch "[|][0-9]?[+]" $yaml)) }}
---
{{ if $isSafe }}{{ $yaml }}{{ else }}{{ toJson $object }}{{ end }}
{{- end }}
