{{/* Sets the control plane's .config: its whole kubeadmConfigSpec, in v1beta1 form. Cluster API compares all of it: a stored format. */}}
{{- define "nodemill.controlPlaneConfig" }}
  {{- $release := .release }}
  {{- $given := .settings.kubeadmConfigSpec | default dict }}
  {{- $distro := index $release.generated.distros $release.settings.osDistro }}
  {{- $_ := set . "format" (eq $release.settings.osDistro "flatcar" | ternary "ignition" ($given.format | default "cloud-config")) }}
  {{- $config := dict "files" $release.setup.files "preKubeadmCommands" $release.setup.commands }}
  {{- $_ := set . "config" $config }}
  {{- template "nodemill.apiServerParts" . }}
  {{- template "nodemill.etcd" . }}
  {{- with $given.kubeProxyConfiguration }}
    {{- $own := index $release.frozen.kubeProxy $.format }}
    {{- $document := omit $release.frozen.kubeProxy.header }}
    {{- template "nodemill.combine" (list $document .) }}
    {{- template "nodemill.addFile" (list $ (dict "path" $own.path "content" (toRawJson $document | printf "---\n%s\n"))) }}
    {{- template "nodemill.combine" (list $config (dict "preKubeadmCommands" (list $own.command))) }}
  {{- end }}

  {{- $own := omit $given "kubeProxyConfiguration" "format" }}
  {{- if eq .format "ignition" }}
    {{- $_ := set $own "format" .format }}
  {{- end }}
  {{- template "nodemill.checkControlPlaneSpec" (list . $own) }}
  {{- template "nodemill.combine" (list $config $own) }}
  {{- template "nodemill.combine" (list $config (dict "preKubeadmCommands" $distro.commands)) }}
  {{- template "nodemill.authorizedKeys" . }}
  {{- template "nodemill.kubeadmUsers" (list . $config.users) }}
  {{- $_ := set $config "users" .users }}
  {{- range list "initConfiguration" "joinConfiguration" }}
    {{- template "nodemill.combine" (list $config (dict . (dict "nodeRegistration" (dict "kubeletExtraArgs" dict)))) }}
    {{- template "nodemill.controlPlaneRegistration" (list $ (index $config .).nodeRegistration $distro) }}
  {{- end }}
  {{- $tidied := dict "in" $config "name" "" }}
  {{- template "nodemill.tidyControlPlane" $tidied }}
  {{- $_ := set . "config" $tidied.out }}
{{- end }}

{{/* Takes a dict and a part, which it adds to the dict. Maps merge and lists add up. Otherwise the part wins. */}}
{{- define "nodemill.combine" }}
  {{- $base := index . 0 }}
  {{- range $key, $value := index . 1 }}
    {{- $present := index $base $key }}
    {{- if kindIs "map" $value }}
      {{- $inner := kindIs "map" $present | ternary $present dict }}
      {{- template "nodemill.combine" (list $inner $value) }}
      {{- $_ := set $base $key $inner }}
    {{- else if kindIs "slice" $present }}
      {{- $_ := set $base $key (concat $present $value) }}
    {{- else }}
      {{- $_ := set $base $key $value }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "nodemill.etcd" }}
  {{- $given := .release.settings.etcd }}
  {{- $raw := ((.settings.kubeadmConfigSpec).clusterConfiguration).etcd }}
  {{- if ($raw).external }}
    {{- $values := .release.root.Values }}
    {{- range $key, $value := dict
      "etcd.blockDevice" ($values.etcd).blockDevice
      "etcd.dataDir" ($values.etcd).dataDir
      "etcd.extraArgs" ($values.etcd).extraArgs
      "controlPlane.kubeadmConfigSpec.clusterConfiguration.etcd.local" $values.controlPlane.kubeadmConfigSpec.clusterConfiguration.etcd.local
    }}
      {{- if $value }}
        {{- printf $.release.messages.twoEtcds $key | fail }}
      {{- end }}
    {{- end }}
  {{- else }}
    {{- template "nodemill.combine" (list .config (dict "clusterConfiguration" (dict "etcd" (dict "local" (pick $given "dataDir" "extraArgs"))))) }}
    {{- if $given.blockDevice }}
      {{- $disk := .release.frozen.etcdDisk }}
      {{- $folder := coalesce (($raw).local).dataDir $given.dataDir "/var/lib/etcd" }}
      {{- /* kubeadm wants the folder empty, and a new file system has lost+found. */}}
      {{- $registration := dict "nodeRegistration" (dict "ignorePreflightErrors" (list (replace "/" "-" $folder | print "DirAvailable-"))) }}
      {{- template "nodemill.combine" (list .config (dict
        "diskSetup" (dict "filesystems" (list $disk.filesystem))
        "mounts" (list (list (index $disk.sources .format) $folder))
        "initConfiguration" $registration
        "joinConfiguration" $registration
      )) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes the control plane and the user's own spec, before that is added to its .config. */}}
{{- define "nodemill.checkControlPlaneSpec" }}
  {{- $group := index . 0 }}
  {{- $pruned := dict "in" (index . 1) "implied" $group.release.keys.impliedFields }}
  {{- template "nodemill.prune" $pruned }}
  {{- template "nodemill.checkSpec" (list $group $pruned.out $group.config.files) }}
  {{- range list "initConfiguration" "joinConfiguration" }}
    {{- template "nodemill.checkFlags" (list $group (dig . "nodeRegistration" "kubeletExtraArgs" dict $pruned.out)) }}
  {{- end }}
  {{- /* A change of it would replace the machines, and no plan against redacted files could tell. */}}
  {{- range $pruned.out.users }}
    {{- if .passwd }}
      {{- fail $group.release.messages.controlPlaneSecret }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes the control plane, a nodeRegistration and the distribution. Completes that, in place. */}}
{{- define "nodemill.controlPlaneRegistration" }}
  {{- $group := index . 0 }}
  {{- $registration := index . 1 }}
  {{- $defaultName := $group.release.defaults.nodeGroupDefaults.kubeadmConfigSpec.joinConfiguration.nodeRegistration.name }}
  {{- if deepEqual $registration.name $defaultName }}
    {{- $_ := set $registration "name" (or (index . 2).nodeName $defaultName) }}
  {{- end }}
  {{- with $group.kubeletLabels }}
    {{- $given := include "nodemill.text" (index $registration.kubeletExtraArgs "node-labels") }}
    {{- $_ := set $registration.kubeletExtraArgs "node-labels" (list (include "nodemill.joinedLabels" .) $given | compact | join ",") }}
  {{- end }}
{{- end }}

{{/* Copies .in, the field .name, to .out without what is unset. An empty flag has a meaning, and so has an empty list of taints. */}}
{{- define "nodemill.tidyControlPlane" }}
  {{- $out := .in }}
  {{- if has .name (list "extraArgs" "kubeletExtraArgs") }}
    {{- $out = dict }}
    {{- range $flag, $value := .in }}
      {{- $_ := set $out $flag (include "nodemill.text" $value) }}
    {{- end }}
  {{- else if kindIs "slice" .in }}
    {{- $out = list }}
    {{- range $item := .in }}
      {{- if eq $.name "taints" }}
        {{- $item = set (omit $item) "value" (include "nodemill.text" $item.value) }}
      {{- end }}
      {{- $inner := dict "in" $item "name" "" }}
      {{- template "nodemill.tidyControlPlane" $inner }}
      {{- $out = append $out $inner.out }}
    {{- end }}
  {{- else if kindIs "map" .in }}
    {{- $out = dict }}
    {{- range $key, $value := .in }}
      {{- $inner := dict "in" $value "name" $key }}
      {{- template "nodemill.tidyControlPlane" $inner }}
      {{- $_ := set $out $key $inner.out }}
    {{- end }}
    {{- $taints := $out.taints }}
    {{- template "nodemill.compact" $out }}
    {{- if kindIs "slice" $taints }}
      {{- $_ := set $out "taints" $taints }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "out" $out }}
{{- end }}
