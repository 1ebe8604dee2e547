apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "5a5cb4b0dedaa41db87d4c98a46769585e8907fd8f5a551a63f74d0e4cf5a5f9"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: hpc
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: training
    virt.dev/group: hpc-training
    virt.dev/immutability: enforced
    virt.dev/release: hpc
    virt.dev/slot: "0"
  name: hpc-training-0-5a5cb4b0
  namespace: lab
spec:
  cloudInit:
    configMap: hpc-training-4130c552
  cpu:
    cores: 16
    dedicatedCpuPlacement: true
    sockets: 1
    threads: 2
  devices:
    disks:
    - disk:
        bus: virtio
      name: root
      sizeGiB: 20
    hostDevices:
    - count: 4
      pciSelector: "10de:20b5"
    - count: 1
      name: infiniband
      pciSelector: "15b3:101b"
    interfaces:
    - masquerade: {}
      model: virtio
      name: default
  driver: libvirt
  image:
    name: ubuntu-kube-v1.34.3
  kubernetesVersion: "1.34.3"
  memory:
    guest: "256Gi"
    hugepages:
      pageSize: "1Gi"
