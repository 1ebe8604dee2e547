apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "793c56d8419807bbdd1cd2aff981215026cb1a6ef0cc167f5a8d9cab9e2d3770"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: control-plane
    capi.stackhpc.com/node-group: control-plane
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-control-plane-793c56d8
  namespace: clusters
spec:
  template:
    spec:
      flavor: m1.medium
      identityRef:
        cloudName: openstack
        name: cloud-credentials
      image:
        filter:
          name: ubuntu-kube-v1.34.3
      rootVolume:
        availabilityZone:
          from: Machine
        sizeGiB: 40
