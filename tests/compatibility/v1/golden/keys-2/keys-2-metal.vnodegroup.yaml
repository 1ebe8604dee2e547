apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: keys-2-metal
    virt.dev/release: keys-2
  name: keys-2-metal
  namespace: keys-2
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
    unhealthyRange: "[1-3]"
  members:
  - host: h1
    macAddress: "02:55:8b:3a:b8:92"
    name: keys-2-metal-0-226d7d56
    slot: 0
    staticIP: "192.168.255.10"
  - host: h1
    macAddress: "02:a1:e9:9f:34:ac"
    name: keys-2-metal-1-d23d8d07
    slot: 1
    staticIP: "192.168.255.11"
  - host: h1
    macAddress: "02:21:63:c8:31:e0"
    name: keys-2-metal-2-0cafc0b3
    slot: 2
    staticIP: "2001:db8::a1"
  nodeDrainTimeoutSeconds: 300
  nodeLabels:
    node-role.kubernetes.io/gpu: "true"
  paused: true
  replicas: 3
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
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
        model: e1000
        name: lan
        network: lan
      - masquerade: {}
        model: virtio
        name: nat
    driver: libvirt
    image:
      name: ubuntu
    kubernetesVersion: "1.34.3"
    memory:
      guest: "1536Mi"
