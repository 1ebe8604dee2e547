apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: "32771e1e5da1229aa6417a7d4473f70360a9cb25a2260c393b2a9e87ca9327f5"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: booted
    virt.dev/release: keys-0
  name: full-booted-32771e1e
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
          name: debian-1-33-1
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: ops
