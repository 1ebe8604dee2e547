apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: adbbc75b220c034aca0d75461d767e755b92967672ae20fca403f74962518b36
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: beside
    cluster.x-k8s.io/cluster-name: keys-2
    virt.dev/release: keys-2
  name: keys-2-beside-adbbc75b
  namespace: keys-2
spec:
  template:
    spec:
      flavor: m1.small
      identityRef:
        cloudName: openstack
        name: existing-cloud
      image:
        filter:
          name: ubuntu
