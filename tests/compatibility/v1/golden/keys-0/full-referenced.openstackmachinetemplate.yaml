apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: "4cfdea10b77e8fbfabcaa3ebe687a4b0072d2548857860d8f3b33498fe6e384d"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: referenced
    virt.dev/release: keys-0
  name: full-referenced-4cfdea10
  namespace: keys-0
spec:
  template:
    spec:
      flavor: m1.small
      identityRef:
        cloudName: openstack
        name: keys-0-cloud-credentials
      image:
        imageRef:
          name: ubuntu
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: ops
