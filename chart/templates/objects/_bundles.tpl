{{/* Sets .out to the site's .file of whole objects. The names that it lacks are checked, so they are safe in text. */}}
{{- define "nodemill.bundle" }}
  {{- $site := .site }}
  {{- $text := print "files/" .file | $site.root.Files.Get | replace "%NAME%" (replace "." "-" $site.release | print "nodemill-") }}
  {{- $_ := replace "%NAMESPACE%" $site.namespace $text | replace "%RELEASE%" $site.release | fromYaml | set . "out" }}
{{- end }}

{{- define "nodemill.kwokStages" }}
  {{- $bundle := dict "site" . "file" "kwok.yaml" }}
  {{- template "nodemill.bundle" $bundle }}
  {{- range $bundle.out.stages }}
    {{- template "nodemill.write" (list $ .) }}
  {{- end }}
{{- end }}
