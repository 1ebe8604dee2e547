apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: beside
    cluster.x-k8s.io/cluster-name: keys-2
    virt.dev/release: keys-2
  name: keys-2-beside
  namespace: keys-2
spec:
  clusterName: keys-2
  deletion:
    order: Random
  replicas: 2
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: keys-2
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: beside
      cluster.x-k8s.io/cluster-name: keys-2
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: keys-2
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: beside
        cluster.x-k8s.io/cluster-name: keys-2
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: keys-2-beside-1ece5cf0
      clusterName: keys-2
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: keys-2-beside-adbbc75b
      version: v1.34.3
