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
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-general
  namespace: clusters
spec:
  clusterName: prod
  deletion:
    order: Random
  replicas: 12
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
      capi.stackhpc.com/node-group: general
      cluster.x-k8s.io/cluster-name: prod
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: prod
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: general
        cluster.x-k8s.io/cluster-name: prod
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: prod-general-201f620e
      clusterName: prod
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 900
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: prod-general-1e854a29
      version: v1.34.3
