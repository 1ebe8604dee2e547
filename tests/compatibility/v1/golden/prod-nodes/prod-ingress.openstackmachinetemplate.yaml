apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "94e2032ade9280096c9b8bdaf5cbab8a729d118365dcef392bc9dd15547d7f98"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: prod
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: ingress
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-ingress-94e2032a
  namespace: clusters
spec:
  template:
    spec:
      flavor: m1.medium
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
      securityGroups:
      - filter:
          name: ingress
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: platform
