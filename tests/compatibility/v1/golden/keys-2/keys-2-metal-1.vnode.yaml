apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: d23d8d0748fa0918e4d7253dd68fa405488d4ed8a21b59e4a89cff3a15c853ec
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: keys-2-metal
    virt.dev/immutability: enforced
    virt.dev/release: keys-2
    virt.dev/slot: "1"
  name: keys-2-metal-1-d23d8d07
  namespace: keys-2
spec:
  cloudInit:
    configMap: keys-2-metal-d44778d0
  cpu:
    cores: 4
    sockets: 2
    threads: 2
  devices:
    disks:
    - disk:
        bus: scsi
      name: disk-0
      sizeGiB: 40
    - disk:
        bus: virtio
      name: data
      sizeGiB: 100
    interfaces:
    - bridge: {}
      macAddress: "02:a1:e9:9f:34:ac"
      model: e1000
      name: lan
      network: lan
    - masquerade: {}
      model: virtio
      name: nat
  driver: libvirt
  host: h1
  image:
    name: ubuntu
  kubernetesVersion: "1.34.3"
  memory:
    guest: "1536Mi"
  staticIP: "192.168.255.11"
