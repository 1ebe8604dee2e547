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
    capi.stackhpc.com/node-group: desktops
    virt.dev/group: hpc-desktops
    virt.dev/release: hpc
  name: hpc-desktops
  namespace: lab
spec:
  deletionProtection: true
  gpus: 2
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
  - name: hpc-desktops-0-bebf7769
    slot: 0
  nodeDrainTimeoutSeconds: 0
  nodeLabels:
    node-role.kubernetes.io/virt-infra: ""
    node-role.kubernetes.io/virt-workloads: ""
    node.cluster.x-k8s.io/gpu: nvidia.com.t4
  replicas: 1
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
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
