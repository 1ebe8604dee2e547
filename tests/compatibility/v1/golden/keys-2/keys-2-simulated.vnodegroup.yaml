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
    capi.stackhpc.com/node-group: simulated
    virt.dev/group: keys-2-simulated
    virt.dev/release: keys-2
  name: keys-2-simulated
  namespace: keys-2
spec:
  deletionProtection: true
  gpus: 8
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
  - name: keys-2-simulated-0-754fe5cd
    slot: 0
  - name: keys-2-simulated-1-754fe5cd
    slot: 1
  nodeDrainTimeoutSeconds: 300
  nodeLabels:
    node.cluster.x-k8s.io/gpu: nvidia.com.gpu
  replicas: 2
  rollout:
    deletePolicy: Random
    maxSurge: "50%"
    maxUnavailable: 1
    type: RollingUpdate
  template:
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
