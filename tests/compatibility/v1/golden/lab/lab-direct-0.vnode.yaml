apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "356631bd0f750a911a2a856c8ef1a9861649c46449391c34f9c5a3623d175ce8"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: direct
    virt.dev/group: lab-direct
    virt.dev/immutability: enforced
    virt.dev/release: lab
    virt.dev/slot: "0"
  name: lab-direct-0-356631bd
  namespace: lab
spec:
  cloudInit:
    configMap: lab-direct-8c28c1eb
  driver: openstack
  image:
    name: ubuntu-kube-v1.34.3
  kubernetesVersion: "1.34.3"
  openstack:
    flavor: m1.large
    ports:
    - network:
        filter:
          name: lab
