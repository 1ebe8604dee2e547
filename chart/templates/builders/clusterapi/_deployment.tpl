{{/* Prints the group's MachineDeployment: what makes Cluster API run its machines. */}}
{{- define "nodemill.machineDeployment" }}
  {{- $release := .release }}
  {{- $settings := .settings }}
  {{- $versions := $release.settings.apiVersions }}
  {{- $bootstrap := dict "kind" "KubeadmConfigTemplate" "name" .bootstrap.name }}
  {{- $infrastructure := dict "kind" "OpenStackMachineTemplate" "name" .machine.name }}
  {{- if eq $versions.clusterAPI "v1beta1" }}
    {{- $_ := set $bootstrap "apiVersion" "bootstrap.cluster.x-k8s.io/v1beta1" }}
    {{- $_ := set $infrastructure "apiVersion" (print "infrastructure.cluster.x-k8s.io/" $versions.openstack) }}
  {{- else }}
    {{- $_ := set $bootstrap "apiGroup" "bootstrap.cluster.x-k8s.io" }}
    {{- $_ := set $infrastructure "apiGroup" "infrastructure.cluster.x-k8s.io" }}
  {{- end }}

  {{- $timeouts := pick $settings "nodeDrainTimeout" "nodeVolumeDetachTimeout" "nodeDeletionTimeout" }}
  {{- template "nodemill.shared" (list (set . "givenTimeouts" $timeouts) "timeouts" $timeouts) }}
  {{- $machine := omit .timeouts }}
  {{- $_ := set $machine "clusterName" $release.cluster }}
  {{- $_ := set $machine "version" (print "v" .version) }}
  {{- $_ := set $machine "bootstrap" (dict "configRef" $bootstrap) }}
  {{- $_ := set $machine "infrastructureRef" $infrastructure }}
  {{- with include "nodemill.text" $settings.failureDomain }}
    {{- $_ := set $machine "failureDomain" . }}
  {{- end }}
  {{- $labels := omit .syncedLabels }}
  {{- range $label, $value := ($settings.pinnedNames).templateLabels }}
    {{- $_ := set $labels $label (dig $label (include "nodemill.text" $value) $labels) }}
  {{- end }}
  {{- range $label, $value := .selectorLabels }}
    {{- $_ := set $labels $label $value }}
  {{- end }}

  {{- template "nodemill.shared" (list . "strategy" $settings.rolloutStrategy) }}
  {{- $spec := omit .strategy }}
  {{- $_ := set $spec "clusterName" $release.cluster }}
  {{- $_ := set $spec "selector" (dict "matchLabels" .selectorLabels) }}
  {{- $_ := set $spec "template" (dict "metadata" (dict "labels" $labels) "spec" $machine) }}
  {{- if $settings.paused }}
    {{- $_ := set $spec "paused" true }}
  {{- end }}

  {{- $annotations := omit .protection }}
  {{- with $settings.pinnedNames }}
    {{- /* Pinned templates must not be pruned: undoing a change makes the group use them again. */}}
    {{- with list (.machineTemplate).name (.bootstrapTemplate).name | compact }}
      {{- $_ := set $annotations "virt.dev/pinned-templates" (join "," .) }}
    {{- end }}
  {{- end }}
  {{- if $settings.autoscale }}
    {{- template "nodemill.autoscalerAnnotations" (list . $annotations) }}
  {{- else }}
    {{- $_ := set $spec "replicas" .maximum }}
  {{- end }}
  {{- $object := dict "apiVersion" (print "cluster.x-k8s.io/" $versions.clusterAPI) "kind" "MachineDeployment" "spec" $spec }}
  {{- template "nodemill.groupObject" (dict "group" . "annotations" $annotations "object" $object) }}
{{- end }}

{{/* Sets the group's .timeouts: the fields of a Machine's spec for its .givenTimeouts. */}}
{{- define "nodemill.timeouts" }}
  {{- $spelled := dict }}
  {{- $seconds := dict }}
  {{- range $key, $duration := .givenTimeouts }}
    {{- $_ := set $spelled $key (include "nodemill.spelled" $duration) }}
    {{- $_ := set $seconds (print $key "Seconds") (include "nodemill.seconds" $duration | atoi) }}
  {{- end }}
  {{- $isV1beta1 := eq .release.settings.apiVersions.clusterAPI "v1beta1" }}
  {{- $_ := set . "timeouts" ($isV1beta1 | ternary $spelled (dict "deletion" $seconds)) }}
{{- end }}

{{/* Sets the group's .strategy: the fields of a MachineDeployment's spec for its rolloutStrategy. */}}
{{- define "nodemill.strategy" }}
  {{- $given := .settings.rolloutStrategy }}
  {{- $order := $given.rollingUpdate.deletePolicy }}
  {{- $budget := eq $given.type "OnDelete" | ternary dict (omit $given.rollingUpdate "deletePolicy") }}
  {{- $strategy := dict "type" $given.type "rollingUpdate" $budget }}
  {{- $fields := dict "rollout" (dict "strategy" $strategy) "deletion" (dict "order" $order) "remediation" $given.remediation }}
  {{- if eq .release.settings.apiVersions.clusterAPI "v1beta1" }}
    {{- $_ := set $budget "deletePolicy" $order }}
    {{- $fields = dict "strategy" (set $strategy "remediation" $given.remediation) }}
  {{- end }}
  {{- template "nodemill.compact" $strategy }}
  {{- template "nodemill.compact" $fields }}
  {{- $_ := set . "strategy" $fields }}
{{- end }}
