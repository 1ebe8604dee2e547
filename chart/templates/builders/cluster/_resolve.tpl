{{/* Takes the control plane. Sets the release's .infrastructure: the spec of its OpenStackCluster, in v1beta1 form. */}}
{{- define "nodemill.infrastructure" }}
  {{- $release := .release }}
  {{- if eq $release.settings.apiVersions.openstack "v1alpha6" }}
    {{- fail $release.messages.clusterNeedsV1beta1 }}
  {{- end }}
  {{- range $key, $_ := $release.settings.clusterAnnotations }}
    {{- if hasKey $release.tables.keptAnnotations $key }}
      {{- printf $release.messages.keptAnnotation $key | fail }}
    {{- end }}
  {{- end }}
  {{- $spec := dict "identityRef" (dict "name" $release.credentialsSecret "cloudName" "openstack") }}
  {{- $_ := set $release "infrastructure" $spec }}
  {{- template "nodemill.clusterNetworks" $release }}
  {{- if $release.settings.clusterNetworking.manageSecurityGroups }}
    {{- template "nodemill.securityGroups" $release }}
  {{- end }}
  {{- template "nodemill.apiServerAddress" $release }}
  {{- if .settings.omitFailureDomain }}
    {{- $_ := set $spec "controlPlaneOmitAvailabilityZone" true }}
  {{- else }}
    {{- $_ := set $spec "controlPlaneAvailabilityZones" .settings.failureDomains }}
  {{- end }}
  {{- template "nodemill.compact" $spec }}
  {{- template "nodemill.checkNetworks" $release }}
  {{- template "nodemill.checkAPIAddresses" $release }}
{{- end }}

{{/* This and those below take the release, and add to its .infrastructure. */}}
{{- define "nodemill.clusterNetworks" }}
  {{- $spec := .infrastructure }}
  {{- $given := .settings.clusterNetworking }}
  {{- $internal := dict "in" $given.internalNetwork "implied" .keys.impliedFields }}
  {{- template "nodemill.prune" $internal }}
  {{- $network := dict "in" $internal.out.networkFilter "release" . }}
  {{- $subnet := dict "in" $internal.out.subnetFilter "release" . }}
  {{- template "nodemill.selector" $network }}
  {{- template "nodemill.selector" $subnet }}
  {{- if $given.disableExternalNetwork }}
    {{- $_ := set $spec "disableExternalNetwork" true }}
  {{- end }}
  {{- with include "nodemill.text" $given.externalNetworkId }}
    {{- $_ := set $spec "externalNetwork" (dict "id" .) }}
  {{- end }}
  {{- if or $network.out $subnet.out }}
    {{- $_ := set (set $spec "network" $network.out) "subnets" (list $subnet.out | compact) }}
  {{- else }}
    {{- $managed := dict "cidr" $internal.out.nodeCidr "dnsNameservers" (or $internal.out.dnsNameservers $given.dnsNameservers) }}
    {{- template "nodemill.compact" $managed }}
    {{- $_ := set $spec "managedSubnets" (list $managed) }}
  {{- end }}
{{- end }}

{{- define "nodemill.securityGroups" }}
  {{- $groups := pick .settings.clusterNetworking "allowAllInClusterTraffic" "controlPlaneNodesSecurityGroupRules" "workerNodesSecurityGroupRules" | deepCopy }}
  {{- $workers := $groups.workerNodesSecurityGroupRules | default list }}
  {{- range concat ($groups.controlPlaneNodesSecurityGroupRules | default list) $workers }}
    {{- template "nodemill.compact" . }}
    {{- if gt (pick . "remoteGroupID" "remoteIPPrefix" "remoteManagedGroups" | len) 1 }}
      {{- printf $.messages.twoRemotes .name | fail }}
    {{- end }}
  {{- end }}
  {{- if deepEqual .settings.apiServer.loadBalancerProvider "ovn" }}
    {{- /* Neutron refuses a rule twice, whatever it is called. */}}
    {{- $listed := list }}
    {{- range $workers }}
      {{- $listed = omit . "name" "description" | toJson | append $listed }}
    {{- end }}
    {{- range .fixed.ovnRules }}
      {{- if not (has (omit . "name" | toJson) $listed) }}
        {{- $workers = append $workers . }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- template "nodemill.compact" (set $groups "workerNodesSecurityGroupRules" $workers) }}
  {{- $_ := set .infrastructure "managedSecurityGroups" $groups }}
{{- end }}

{{- define "nodemill.apiServerAddress" }}
  {{- $given := .settings.apiServer }}
  {{- $endpoint := .settings.controlPlaneEndpoint }}
  {{- if not (or $given.enableLoadBalancer $given.associateFloatingIP $given.fixedIP $endpoint) }}
    {{- fail .messages.unreachableAPIServer }}
  {{- else if and $given.associateFloatingIP .settings.clusterNetworking.disableExternalNetwork }}
    {{- fail .messages.floatingWithoutNetwork }}
  {{- end }}
  {{- $balancer := dict "enabled" true "provider" $given.loadBalancerProvider "allowedCIDRs" ($given.allowedCIDRs | default list | uniq) }}
  {{- template "nodemill.compact" $balancer }}
  {{- range $field, $value := dict
    "controlPlaneEndpoint" $endpoint
    "apiServerLoadBalancer" (ternary $balancer dict $given.enableLoadBalancer)
    "disableAPIServerFloatingIP" (not $given.associateFloatingIP)
    "apiServerFloatingIP" $given.floatingIP
    "apiServerFixedIP" $given.fixedIP
    "apiServerPort" $given.port
  }}
    {{- $_ := set $.infrastructure $field $value }}
  {{- end }}
{{- end }}
