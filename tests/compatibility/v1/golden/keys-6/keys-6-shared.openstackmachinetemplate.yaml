apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "44fb825116f72f3f50388a7d2aa765cdebc2d7658248d1ab6289347ea062d1fa"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: shared
    cluster.x-k8s.io/cluster-name: keys-6
    virt.dev/release: keys-6
  name: keys-6-shared-44fb8251
  namespace: keys-6
spec:
  template:
    spec:
      flavor: g1.t4
      identityRef:
        cloudName: openstack
        name: existing-cloud
      image:
        filter:
          name: ubuntu
