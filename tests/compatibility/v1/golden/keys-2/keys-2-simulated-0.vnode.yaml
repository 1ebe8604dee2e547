apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "754fe5cd071ea72ce738d1ca5d63d9c469c6544011c0d5e1f3d9018519bf8de7"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: simulated
    virt.dev/group: keys-2-simulated
    virt.dev/immutability: enforced
    virt.dev/release: keys-2
    virt.dev/slot: "0"
  name: keys-2-simulated-0-754fe5cd
  namespace: keys-2
spec:
  cloudInit:
    configMap: keys-2-simulated-7a0ac882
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
    name: ubuntu
  kubernetesVersion: "1.34.3"
  kwok:
    capacity:
      cpu: "16"
      ephemeral-storage: "100Gi"
      nvidia.com/gpu: "8"
    labels:
      capi.stackhpc.com/node-group: simulated
  memory:
    guest: "4Gi"
