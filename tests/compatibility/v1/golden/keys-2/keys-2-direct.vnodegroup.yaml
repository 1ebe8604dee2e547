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
    capi.stackhpc.com/node-group: direct
    virt.dev/group: keys-2-direct
    virt.dev/release: keys-2
  name: keys-2-direct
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
  members:
  - macAddress: "02:63:c2:a7:9d:4b"
    name: keys-2-direct-0-c4e3e27d
    slot: 0
    staticIP: "10.0.0.1"
  - macAddress: "02:46:2b:38:a1:75"
    name: keys-2-direct-1-f3c00440
    slot: 1
    staticIP: "10.0.0.3"
  nodeDrainTimeoutSeconds: 300
  replicas: 2
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
    cloudInit:
      configMap: keys-2-direct-74227d0d
    driver: openstack
    image:
      id: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
    kubernetesVersion: "1.34.3"
    openstack:
      additionalBlockDevices:
      - name: data
        sizeGiB: 20
        storage:
          type: Volume
          volume:
            availabilityZone:
              from: Machine
      availabilityZone: zone-1
      configDrive: true
      flavor: m1.large
      ports:
      - network:
          filter:
            name: lab
      rootVolume:
        availabilityZone:
          from: Machine
        sizeGiB: 100
        type: ssd
      securityGroups:
      - filter:
          name: workers
      serverMetadata:
      - key: team
        value: data
      tags:
      - k8s
