apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "1e854a291143e2f7579cad0f21c0287146ad5c68bdc67f900d89308b780e39de"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: prod
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-general-1e854a29
  namespace: clusters
spec:
  template:
    spec:
      flavor: m1.xlarge
      identityRef:
        cloudName: openstack
        name: prod-cloud
      image:
        filter:
          name: ubuntu-kube-v1.34.3
      rootVolume:
        availabilityZone:
          from: Machine
        sizeGiB: 100
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: platform
