apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "29afcbe22828c63bf693d1795515137f2713b0ff14a42ff7d6399db902be5eee"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: batch
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-batch-29afcbe2
  namespace: clusters
spec:
  template:
    spec:
      flavor: m1.xlarge
      identityRef:
        cloudName: openstack
        name: cloud-credentials
      image:
        filter:
          name: ubuntu-kube-v1.34.3
