apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: d44ba00c1d35ff27e893029bc96ea453321220e7ef8a1fdd1cc3c1b61f76fb43
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-3
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: stateful
    virt.dev/group: keys-3-stateful
    virt.dev/immutability: enforced
    virt.dev/release: keys-3
    virt.dev/slot: "1"
  name: keys-3-stateful-1-d44ba00c
  namespace: keys-3
spec:
  cloudInit:
    configMap: keys-3-stateful-28af05bd
  cpu:
    cores: 2
    model: Skylake-Server-v1
    sockets: 1
    threads: 1
  devices:
    disks:
    - disk:
        bus: virtio
      name: root
      sizeGiB: 20
    - disk:
        bus: virtio
      name: data
      retain: true
      sizeGiB: 10
    interfaces:
    - masquerade: {}
      model: virtio
      name: default
  driver: libvirt
  image:
    name: ubuntu
  memory:
    guest: "4Gi"
