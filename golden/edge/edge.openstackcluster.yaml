apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    virt.dev/release: edge
  name: edge
  namespace: clusters
spec:
  apiServerLoadBalancer:
    allowedCIDRs:
    - "192.0.2.0/24"
    enabled: true
  apiServerPort: 6443
  controlPlaneOmitAvailabilityZone: true
  disableAPIServerFloatingIP: false
  externalNetwork:
    id: "7c9e6679-7425-40de-944b-e07fc1f90ae7"
  identityRef:
    cloudName: openstack
    name: cloud-credentials
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: "192.168.3.0/24"
