apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: e7298bb07a23b904f1b56d06202a01426630b30eb4439163f59a5fa2d077303b
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: demo
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: demo
    virt.dev/release: demo
  name: demo-general-e7298bb0
  namespace: default
spec:
  template:
    spec:
      flavor: m1.large
      identityRef:
        cloudName: openstack
        name: demo-cloud
      image:
        filter:
          name: ubuntu-kube-v1.34.3
