apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "85f049e9950ab024664c9fd2b18a54dbdd4afe62b307367f7f63a0d0d6ba5b42"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: research
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: gpu
    cluster.x-k8s.io/cluster-name: research
    virt.dev/release: research
  name: research-gpu-85f049e9
  namespace: clusters
spec:
  template:
    spec:
      flavor: g1.a100
      identityRef:
        cloudName: openstack
        name: research-cloud
      image:
        filter:
          name: ubuntu-kube-v1.34.3
