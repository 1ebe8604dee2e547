apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: prod
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: storage
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-storage
  namespace: clusters
spec:
  clusterName: prod
  deletion:
    order: Random
  replicas: 3
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: prod
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: storage
      cluster.x-k8s.io/cluster-name: prod
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: prod
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: storage
        cluster.x-k8s.io/cluster-name: prod
        virt.dev/no-health-check: "true"
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: prod-storage-b792b00d
      clusterName: prod
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 900
        nodeVolumeDetachTimeoutSeconds: 300
      failureDomain: zone-a
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: prod-storage-5c11f559
      version: v1.34.3
