apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: hpc
    virt.dev/group: keys-6-hpc
    virt.dev/release: keys-6
  name: keys-6-hpc
  namespace: keys-6
spec:
  deletionProtection: true
  gpus: 2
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
  - name: keys-6-hpc-0-4e472e14
    slot: 0
  - name: keys-6-hpc-1-4e472e14
    slot: 1
  nodeDrainTimeoutSeconds: 300
  nodeLabels:
    node-role.kubernetes.io/virt-workloads: ""
    node.cluster.x-k8s.io/gpu: nvidia.com.h100
  replicas: 2
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
    cloudInit:
      configMap: keys-6-hpc-516c19e1
    cpu:
      cores: 16
      dedicatedCpuPlacement: true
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
        pciSelector: "10de:2331"
      - count: 2
        name: infiniband
        pciSelector: "15b3:101b"
      interfaces:
      - masquerade: {}
        model: virtio
        name: default
    driver: libvirt
    image:
      name: ubuntu
    memory:
      guest: "64Gi"
      hugepages:
        pageSize: "1Gi"
