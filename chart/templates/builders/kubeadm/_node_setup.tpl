{{/* Sets the release's .setup: the .files and .commands for the release's CAs, mirrors, logins and packages. */}}
{{- define "nodemill.nodeSetup" }}
  {{- $generated := .generated }}
  {{- $inputs := .setupInputs }}
  {{- $distro := index $generated.distros $inputs.osDistro }}
  {{- $files := list }}
  {{- $commands := list }}
  {{- with $inputs.trustedCAs }}
    {{- range $name, $pem := . }}
      {{- $files = append $files (dict "path" (printf $distro.caPath $name) "content" (print $pem "\n")) }}
    {{- end }}
    {{- $commands = append $commands $generated.updateCAs }}
  {{- end }}
  {{- with $inputs.registryMirrors }}
    {{- range $name, $registry := . }}
      {{- $content := include "nodemill.hostsToml" (list $generated.mirrors.host $registry) }}
      {{- $files = append $files (dict "path" (printf $generated.mirrors.path $name) "content" $content) }}
    {{- end }}
    {{- $commands = append $commands $generated.mirrors.enable }}
  {{- end }}
  {{- with $inputs.registryAuthSecretName }}
    {{- $source := dict "secret" (dict "name" . "key" $generated.auth.key) }}
    {{- $files = append $files (set (pick $generated.auth "path" "permissions") "contentFrom" $source) }}
    {{- $commands = append $commands $generated.auth.enable }}
  {{- end }}
  {{- if $commands }}
    {{- $commands = append $commands $generated.restartContainerd }}
  {{- end }}
  {{- with $inputs.additionalPackages }}
    {{- $commands = append $commands (join "' '" . | squote | printf $generated.installPackages) }}
  {{- end }}

  {{- $files = concat $files $distro.files | default list }}
  {{- range $files }}
    {{- $_ := merge . $generated.file }}
  {{- end }}
  {{- $_ := set . "setup" (dict "files" $files "commands" $commands) }}
{{- end }}

{{/* Takes the format of a host's section, and a registry. JSON's strings, booleans and lists are TOML's too. */}}
{{- define "nodemill.hostsToml" }}
  {{- $sections := list }}
  {{- with (index . 1).upstream }}
    {{- $sections = append $sections (printf "server = %s\n" (toRawJson .)) }}
  {{- end }}
  {{- range (index . 1).mirrors }}
    {{- $section := printf (index $ 0) (toRawJson .url) (toJson .capabilities) (toJson .skipVerify) (toJson .overridePath) }}
    {{- $sections = append $sections $section }}
  {{- end }}
  {{- join "\n" $sections }}
{{- end }}
