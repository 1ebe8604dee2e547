apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-5
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: rehearsal
    virt.dev/group: keys-5-rehearsal
    virt.dev/release: keys-5
  name: keys-5-rehearsal
  namespace: keys-5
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
  - name: keys-5-rehearsal-0-897d62f0
    slot: 0
  - name: keys-5-rehearsal-1-897d62f0
    slot: 1
  nodeDrainTimeoutSeconds: 300
  replicas: 2
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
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
