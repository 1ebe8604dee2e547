apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "6ec16768192da176ad3010072a6ec00e7c0f4e68ba9d8f148e8ea594f107e303"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: lab-metal
    virt.dev/immutability: enforced
    virt.dev/release: lab
    virt.dev/slot: "1"
  name: lab-metal-1-6ec16768
  namespace: lab
spec:
  cloudInit:
    configMap: lab-metal-92e12d62
  cpu:
    cores: 4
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
      sizeGiB: 100
    interfaces:
    - macAddress: "02:88:ea:b9:85:57"
      masquerade: {}
      model: virtio
      name: default
  driver: libvirt
  host: right
  image:
    name: ubuntu-kube-v1.34.3
  kubernetesVersion: "1.34.3"
  memory:
    guest: "8Gi"
  staticIP: "192.168.255.11"
