apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: db0e847c9429e68e759a4c9c9a657a59073d533587d027e676880a12683c5e96
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: lab-metal
    virt.dev/immutability: enforced
    virt.dev/release: lab
    virt.dev/slot: "0"
  name: lab-metal-0-db0e847c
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
    - macAddress: "02:ec:20:65:42:af"
      masquerade: {}
      model: virtio
      name: default
  driver: libvirt
  host: left
  image:
    name: ubuntu-kube-v1.34.3
  kubernetesVersion: "1.34.3"
  memory:
    guest: "8Gi"
  staticIP: "192.168.255.10"
