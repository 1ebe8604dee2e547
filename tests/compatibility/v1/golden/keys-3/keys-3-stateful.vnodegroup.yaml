apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-3
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: stateful
    virt.dev/group: keys-3-stateful
    virt.dev/release: keys-3
  name: keys-3-stateful
  namespace: keys-3
spec:
  deletionProtection: true
  healthCheck:
    maxUnhealthy: "100%"
    nodeStartupTimeoutSeconds: 1800
    unhealthyConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
    - status: "False"
      timeoutSeconds: 300
      type: Ready
  members:
  - name: keys-3-stateful-0-d44ba00c
    slot: 0
  - name: keys-3-stateful-1-d44ba00c
    slot: 1
  nodeDrainTimeoutSeconds: 300
  pauseBetweenBatchesSeconds: 60
  readyPort: 22
  replicas: 2
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
    cloudInit:
      configMap: keys-3-stateful-28af05bd
    cpu:
      cores: 2
      model: Skylake-Server-v1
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
        retain: true
        sizeGiB: 10
      interfaces:
      - masquerade: {}
        model: virtio
        name: default
    driver: libvirt
    image:
      name: ubuntu
    memory:
      guest: "4Gi"
