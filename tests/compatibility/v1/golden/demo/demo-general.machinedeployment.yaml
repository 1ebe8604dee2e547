apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: demo
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: demo
    virt.dev/release: demo
  name: demo-general
  namespace: default
spec:
  clusterName: demo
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
      capi.stackhpc.com/cluster: demo
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: general
      cluster.x-k8s.io/cluster-name: demo
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: demo
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: general
        cluster.x-k8s.io/cluster-name: demo
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: demo-general-b0b6169d
      clusterName: demo
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: demo-general-e7298bb0
      version: v1.34.3
