apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "7d01478c69ea4629fc82dbbf397e31bc1e54a061fce7e99f9fb1dd2ea85e93d1"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-general-7d01478c
  namespace: clusters
spec:
  template:
    spec:
      flavor: m1.large
      identityRef:
        cloudName: openstack
        name: cloud-credentials
      image:
        filter:
          name: ubuntu-kube-v1.34.3
