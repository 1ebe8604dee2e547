apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: ec6dd77a196cbeef2d9cf66dacbb570c6994560111362c9c75d77fb9b0e1f193
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: cloud
    cluster.x-k8s.io/cluster-name: lab
    virt.dev/release: lab
  name: lab-cloud-ec6dd77a
  namespace: lab
spec:
  template:
    spec:
      flavor: m1.large
      identityRef:
        cloudName: openstack
        name: lab-cloud
      image:
        filter:
          name: ubuntu-kube-v1.34.3
