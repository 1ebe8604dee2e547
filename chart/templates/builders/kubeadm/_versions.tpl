{{- define "nodemill.checkBootstrapVersion" }}
  {{- if eq .release.settings.apiVersions.clusterAPI "v1beta2" }}
    {{- $refusal := .release.messages.unconvertible }}
    {{- if .kubeadm.spec.useExperimentalRetryJoin }}
      {{- printf $refusal .name "useExperimentalRetryJoin" "Cluster API v1beta2" | fail }}
    {{- end }}
    {{- range $flag, $value := .kubeletArgs }}
      {{- if gt (len $value) 1024 }}
        {{- printf $refusal $.name (print "over 1024 bytes in the kubelet's --" $flag) "Cluster API v1beta2" | fail }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
