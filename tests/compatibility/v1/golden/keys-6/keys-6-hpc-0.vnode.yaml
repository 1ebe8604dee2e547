apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "4e472e146ae641bf383656c790b155c58734caad1d68d686c500f40d59a472cd"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: hpc
    virt.dev/group: keys-6-hpc
    virt.dev/immutability: enforced
    virt.dev/release: keys-6
    virt.dev/slot: "0"
  name: keys-6-hpc-0-4e472e14
  namespace: keys-6
spec:
  cloudInit:
    configMap: keys-6-hpc-516c19e1
  cpu:
    cores: 16
    dedicatedCpuPlacement: true
    sockets: 1
    threads: 1
  devices:
    disks:
    - disk:
        bus: virtio
      name: root
      sizeGiB: 20
    hostDevices:
    - count: 2
      pciSelector: "10de:2331"
    - count: 2
      name: infiniband
      pciSelector: "15b3:101b"
    interfaces:
    - masquerade: {}
      model: virtio
      name: default
  driver: libvirt
  image:
    name: ubuntu
  memory:
    guest: "64Gi"
    hugepages:
      pageSize: "1Gi"
