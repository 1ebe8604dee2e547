{{/* Refuses text and lists that are longer than Cluster API's CRDs allow. VNodes have no such limits. */}}
{{- define "nodemill.checkLimits" }}
  {{- $limited := pick .settings "failureDomain" "failureDomains" "healthCheck" "kubeadmConfigSpec" "kubernetesVersion" "machineSpec" "sshAuthorizedKeys" }}
  {{- template "nodemill.shared" (list . "limits" $limited) }}
{{- end }}

{{- define "nodemill.limits" }}
  {{- template "nodemill.exceeded" (list . .settings .release.limits "") }}
{{- end }}

{{/* Takes a group, one of its values, the limits for that, and its key. */}}
{{- define "nodemill.exceeded" }}
  {{- $group := index . 0 }}
  {{- $value := index . 1 }}
  {{- $rule := index . 2 }}
  {{- $key := index . 3 }}
  {{- if kindIs "map" $rule }}
    {{- range $name, $inner := $value }}
      {{- if and $inner (hasKey $rule $name) }}
        {{- template "nodemill.exceeded" (list $group $inner (index $rule $name) (print $key "." $name | trimPrefix ".")) }}
      {{- end }}
    {{- end }}
  {{- else if kindIs "slice" $rule }}
    {{- if and (first $rule) (gt (len $value) (first $rule | int)) }}
      {{- printf $group.release.messages.tooMany $group.name (first $rule | toString) $key | fail }}
    {{- end }}
    {{- range $index, $entry := and (rest $rule) $value }}
      {{- template "nodemill.exceeded" (list $group $entry (last $rule) (printf "%s[%d]" $key $index)) }}
    {{- end }}
  {{- /* The API server counts characters, and len counts bytes. */}}
  {{- else if and (kindIs "string" $value) (gt (len $value) (int $rule)) (gt (splitList "" $value | len) (int $rule)) }}
    {{- printf $group.release.messages.tooLong $group.name (toString $rule) $key | fail }}
  {{- end }}
{{- end }}

{{/* Takes a group, and the files, preKubeadmCommands, taints and users of its finished kubeadmConfigSpec. */}}
{{- define "nodemill.checkTotals" }}
  {{- $group := index . 0 }}
  {{- range $name, $entries := index . 1 }}
    {{- $most := index $group.release.limits.totals $name }}
    {{- if and $entries (gt (len $entries) (int $most)) }}
      {{- printf $group.release.messages.tooManyInAll $group.name (toString $most) $name | fail }}
    {{- end }}
  {{- end }}
{{- end }}
