apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "226d7d56f56960678314877031640b34c0846b9b4439cf0ac5bb5eca49d64aa9"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: keys-2-metal
    virt.dev/immutability: enforced
    virt.dev/release: keys-2
    virt.dev/slot: "0"
  name: keys-2-metal-0-226d7d56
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
      macAddress: "02:55:8b:3a:b8:92"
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
  staticIP: "192.168.255.10"
