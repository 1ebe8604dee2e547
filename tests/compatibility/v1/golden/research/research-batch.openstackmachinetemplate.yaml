apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "0ac2b43a3bc8d86169e2571404d7a0b4f70f454f7a5fea024afd2f25d76109e1"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: research
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: batch
    cluster.x-k8s.io/cluster-name: research
    virt.dev/release: research
  name: research-batch-0ac2b43a
  namespace: clusters
spec:
  template:
    spec:
      flavor: c1.16cpu
      identityRef:
        cloudName: openstack
        name: research-cloud
      image:
        filter:
          name: ubuntu-kube-v1.34.3
