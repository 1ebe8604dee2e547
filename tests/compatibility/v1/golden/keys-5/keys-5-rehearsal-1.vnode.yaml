apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "897d62f069fa7184b9a8a028d9a4861f9c32e19b101bae1e5468eb6f6a947aa4"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-5
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: rehearsal
    virt.dev/group: keys-5-rehearsal
    virt.dev/immutability: enforced
    virt.dev/release: keys-5
    virt.dev/slot: "1"
  name: keys-5-rehearsal-1-897d62f0
  namespace: keys-5
spec:
  cloudInit:
    configMap: keys-5-rehearsal-ef9c6521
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
  kubernetesVersion: "1.34.3"
  kwok:
    labels:
      capi.stackhpc.com/node-group: rehearsal
  memory:
    guest: "4Gi"
