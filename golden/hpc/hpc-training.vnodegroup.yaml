apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: hpc
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: training
    virt.dev/group: hpc-training
    virt.dev/release: hpc
  name: hpc-training
  namespace: lab
spec:
  deletionProtection: true
  gpus: 4
  healthCheck:
    nodeStartupTimeoutSeconds: 1800
    unhealthyConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
    - status: "False"
      timeoutSeconds: 300
      type: Ready
  members:
  - name: hpc-training-0-5a5cb4b0
    slot: 0
  nodeDrainTimeoutSeconds: 300
  nodeLabels:
    node.cluster.x-k8s.io/gpu: nvidia.com.gpu
  replicas: 1
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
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
