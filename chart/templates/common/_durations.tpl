{{/* Prints a duration in seconds. Helm has no function that parses one, so this adds it to the Unix epoch. */}}
{{- define "nodemill.seconds" }}
  {{- toDate "2006Z07" "1970Z" | mustDateModify (include "nodemill.text" .) | unixEpoch }}
{{- end }}

{{/* Prints a duration as the API server stores it, such as 5m0s. */}}
{{- define "nodemill.spelled" }}
  {{- include "nodemill.seconds" . | duration }}
{{- end }}
