{{/* Prints a duration's seconds. Shifting the epoch is the one way for a chart to parse a duration. */}}
{{- define "nodemill.seconds" }}
  {{- toDate "2006Z07" "1970Z" | mustDateModify (include "nodemill.text" .) | unixEpoch }}
{{- end }}

{{/* Prints a duration as the API server stores it, such as 5m0s. */}}
{{- define "nodemill.spelled" }}
  {{- include "nodemill.seconds" . | duration }}
{{- end }}
