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
    capi.stackhpc.com/node-group: database
    virt.dev/group: keys-3-database
    virt.dev/release: keys-3
  name: keys-3-database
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
  - name: keys-3-database-0-40d34f85
    slot: 0
  - name: keys-3-database-1-40d34f85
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
      configMap: keys-3-database-76a5f569
    driver: openstack
    image:
      name: ubuntu
    openstack:
      additionalBlockDevices:
      - name: data
        retain: true
        sizeGiB: 10
        storage:
          type: Volume
          volume:
            availabilityZone:
              from: Machine
      configDrive: true
      flavor: m1.large
