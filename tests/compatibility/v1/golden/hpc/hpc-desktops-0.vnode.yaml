apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: bebf7769e339d8c7edeabca6e18bee878db90f10411e8500d2af28ee26f65daf
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: hpc
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: desktops
    virt.dev/group: hpc-desktops
    virt.dev/immutability: enforced
    virt.dev/release: hpc
    virt.dev/slot: "0"
  name: hpc-desktops-0-bebf7769
  namespace: lab
spec:
  cloudInit:
    configMap: hpc-desktops-65ee4021
  cpu:
    cores: 16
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
      pciSelector: "10de:1eb8"
    interfaces:
    - masquerade: {}
      model: virtio
      name: default
  driver: libvirt
  image:
    name: ubuntu-kube-v1.34.3
  kubernetesVersion: "1.34.3"
  memory:
    guest: "64Gi"
