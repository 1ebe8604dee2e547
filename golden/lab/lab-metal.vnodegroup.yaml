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
    capi.stackhpc.com/node-group: metal
    virt.dev/group: lab-metal
    virt.dev/release: lab
  name: lab-metal
  namespace: lab
spec:
  deletionProtection: true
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
  - host: left
    macAddress: "02:ec:20:65:42:af"
    name: lab-metal-0-db0e847c
    slot: 0
    staticIP: "192.168.255.10"
  - host: right
    macAddress: "02:88:ea:b9:85:57"
    name: lab-metal-1-6ec16768
    slot: 1
    staticIP: "192.168.255.11"
  - host: left
    macAddress: "02:b3:49:aa:19:80"
    name: lab-metal-2-5c6a684e
    slot: 2
    staticIP: "192.168.255.12"
  nodeDrainTimeoutSeconds: 300
  replicas: 3
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
    cloudInit:
      configMap: lab-metal-92e12d62
    cpu:
      cores: 4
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
        sizeGiB: 100
      interfaces:
      - masquerade: {}
        model: virtio
        name: default
    driver: libvirt
    image:
      name: ubuntu-kube-v1.34.3
    kubernetesVersion: "1.34.3"
    memory:
      guest: "8Gi"
