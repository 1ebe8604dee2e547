apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "5c6a684e23ea186563db7b48e7e069acb1aedcd879872a3ba16f3f4de840587b"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: lab-metal
    virt.dev/immutability: enforced
    virt.dev/release: lab
    virt.dev/slot: "2"
  name: lab-metal-2-5c6a684e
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
    - macAddress: "02:b3:49:aa:19:80"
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
  staticIP: "192.168.255.12"
