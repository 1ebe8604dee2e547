apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: f9c8861007fdd60a191ff87332bc20b08baf6964737108b34e19e00af92c7395
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: ignited
    virt.dev/release: keys-0
  name: full-ignited-f9c88610
  namespace: keys-0
spec:
  template:
    spec:
      flavor: m1.small
      identityRef:
        cloudName: openstack
        name: keys-0-cloud-credentials
      image:
        filter:
          name: ubuntu-1.34.3
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: ops
