{{/* Sets .out to the objects in .file, named for the .release. Helm checks release names, so they need no escaping. */}}
{{- define "nodemill.bundle" }}
  {{- $release := .release }}
  {{- $text := print "files/" .file | $release.root.Files.Get | replace "%NAME%" (replace "." "-" $release.name | print "nodemill-") }}
  {{- $_ := replace "%NAMESPACE%" $release.namespace $text | replace "%RELEASE%" $release.name | fromYaml | set . "out" }}
{{- end }}

{{- define "nodemill.kwokStages" }}
  {{- $bundle := dict "release" . "file" "kwok.yaml" }}
  {{- template "nodemill.bundle" $bundle }}
  {{- range $bundle.out.stages }}
    {{- template "nodemill.write" (list $ .) }}
  {{- end }}
{{- end }}
