apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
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
  clusterNetwork:
    pods:
      cidrBlocks:
      - "172.16.0.0/13"
    serviceDomain: cluster.local
    services:
      cidrBlocks:
      - "172.24.0.0/13"
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: edge-control-plane
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: edge
