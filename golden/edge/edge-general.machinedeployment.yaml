apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-general
  namespace: clusters
spec:
  clusterName: edge
  deletion:
    order: Random
  replicas: 3
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: edge
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: general
      cluster.x-k8s.io/cluster-name: edge
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: edge
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: general
        cluster.x-k8s.io/cluster-name: edge
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: edge-general-b0b6169d
      clusterName: edge
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: edge-general-7d01478c
      version: v1.34.3
