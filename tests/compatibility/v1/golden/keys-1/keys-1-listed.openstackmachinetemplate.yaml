apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "42fac0120b927ab6e7d169f814a49157ca248300328523801ba66a91671c0e2c"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-1
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: listed
    cluster.x-k8s.io/cluster-name: keys-1
    virt.dev/release: keys-1
  name: keys-1-listed-42fac012
  namespace: keys-1
spec:
  template:
    spec:
      flavor: m1.small
      identityRef:
        cloudName: openstack
        name: existing-cloud
      image:
        id: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
