apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "72990725c80cde7c1dbba7c5198a05baa4dfd9783352e5b16a73713991a0e126"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: simulated
    virt.dev/group: lab-simulated
    virt.dev/immutability: enforced
    virt.dev/release: lab
    virt.dev/slot: "0"
  name: lab-simulated-0-72990725
  namespace: lab
spec:
  cloudInit:
    configMap: lab-simulated-2e7b828b
  cpu:
    cores: 2
    sockets: 1
    threads: 1
  devices:
    disks:
    - disk:
        bus: virtio
      name: root
      sizeGiB: 20
    interfaces:
    - masquerade: {}
      model: virtio
      name: default
  driver: kwok
  image:
    name: ubuntu-kube-v1.34.3
  kubernetesVersion: "1.34.3"
  kwok:
    capacity:
      nvidia.com/gpu: "8"
    labels:
      capi.stackhpc.com/node-group: simulated
  memory:
    guest: "4Gi"
