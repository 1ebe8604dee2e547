apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: simulated
    virt.dev/group: lab-simulated
    virt.dev/release: lab
  name: lab-simulated
  namespace: lab
spec:
  deletionProtection: true
  gpus: 8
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
  - name: lab-simulated-0-72990725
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
      configMap: lab-simulated-2e7b828b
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
      name: ubuntu-kube-v1.34.3
    kubernetesVersion: "1.34.3"
    kwok:
      capacity:
        nvidia.com/gpu: "8"
      labels:
        capi.stackhpc.com/node-group: simulated
    memory:
      guest: "4Gi"
