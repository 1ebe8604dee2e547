{{/* Takes the kubelet's flags and a name. Prints that flag. The kubelet reads an underscore in its name as a dash. */}}
{{- define "nodemill.flag" }}
  {{- $values := list }}
  {{- range $name := list (index . 1) (index . 1 | replace "-" "_") }}
    {{- $values = append $values (index $ 0 $name | include "nodemill.text" | trimAll "\"'") }}
  {{- end }}
  {{- compact $values | join "," }}
{{- end }}

{{/* Takes the release and a list with commas. Prints the entries that are known before the machine boots. */}}
{{- define "nodemill.entries" }}
  {{- $known := list }}
  {{- range regexReplaceAllLiteral (index . 0).tables.patterns.placeholder (index . 1) "$" | replace " " "" | splitList "," | compact }}
    {{- if not (contains "$" .) }}
      {{- $known = append $known . }}
    {{- end }}
  {{- end }}
  {{- join "," $known }}
{{- end }}

{{/* Takes a group, and the flags that it gives the kubelet. */}}
{{- define "nodemill.checkFlags" }}
  {{- $group := index . 0 }}
  {{- $release := $group.release }}
  {{- $patterns := $release.tables.patterns }}
  {{- $labels := include "nodemill.flag" (list (index . 1) "node-labels") }}
  {{- $taints := include "nodemill.flag" (list (index . 1) "register-with-taints") }}
  {{- range splitList "," $labels }}
    {{- $label := splitList "=" . | first | trimAll " " }}
    {{- if and (regexMatch $patterns.kubernetesLabel $label) (not (regexMatch $patterns.kubeletLabel $label)) }}
      {{- printf $release.messages.reservedFlagLabel $group.name $label | fail }}
    {{- end }}
  {{- end }}

  {{- /* A command that edits kubeadm's file can give any text in it a meaning. */}}
  {{- $spec := $group.settings.kubeadmConfigSpec }}
  {{- if and (or $labels $taints) (list $spec.preKubeadmCommands $spec.files | toJson | regexMatch $patterns.kubeadmFile | not) }}
    {{- range include "nodemill.entries" (list $release $labels) | splitList "," | compact }}
      {{- if not (regexMatch $patterns.flagLabel .) }}
        {{- printf $release.messages.flagLabel $group.name . | fail }}
      {{- end }}
    {{- end }}
    {{- $seen := dict }}
    {{- range include "nodemill.entries" (list $release $taints) | splitList "," | compact }}
      {{- $identity := regexReplaceAll "=.*:" . ":" }}
      {{- if not (regexMatch $patterns.flagTaint .) }}
        {{- printf $release.messages.flagTaint $group.name . | fail }}
      {{- else if hasKey $seen $identity }}
        {{- printf $release.messages.repeatedTaint $group.name $identity | fail }}
      {{- end }}
      {{- $_ := set $seen $identity true }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Prints the group's taints for the kubelet, which takes them from one flag alone. Where both have one, the flag wins. */}}
{{- define "nodemill.allTaints" }}
  {{- $args := dig "kubeadmConfigSpec" "joinConfiguration" "nodeRegistration" "kubeletExtraArgs" dict .inputs }}
  {{- $given := include "nodemill.flag" (list $args "register-with-taints") }}
  {{- $taken := regexReplaceAll "=[^,]*:" (include "nodemill.entries" (list .release $given)) ":" | splitList "," }}
  {{- $ours := list }}
  {{- range .taints }}
    {{- if not (has (print .key ":" .effect) $taken) }}
      {{- $ours = append $ours . }}
    {{- end }}
  {{- end }}
  {{- list (include "nodemill.joinedTaints" $ours) $given | compact | join "," }}
{{- end }}

{{/* Sets the group's .kubeletArgs. Labels given as a flag come last, and so win. */}}
{{- define "nodemill.kubeletArgs" }}
  {{- $args := omit (dig "kubeadmConfigSpec" "joinConfiguration" "nodeRegistration" "kubeletExtraArgs" dict .inputs) }}
  {{- $labels := include "nodemill.joinedLabels" .kubeletLabels }}
  {{- with index $args "node-labels" }}
    {{- $labels = print $labels "," . }}
  {{- end }}
  {{- if and .taints (pick $args "register-with-taints" "register_with_taints") }}
    {{- $_ := set (unset $args "register_with_taints") "register-with-taints" (include "nodemill.allTaints" .) }}
  {{- end }}
  {{- $_ := set . "kubeletArgs" (set $args "node-labels" $labels) }}
{{- end }}
