apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-1
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: listed
    cluster.x-k8s.io/cluster-name: keys-1
    virt.dev/release: keys-1
  name: keys-1-listed
  namespace: keys-1
spec:
  clusterName: keys-1
  deletion:
    order: Random
  replicas: 1
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: keys-1
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: listed
      cluster.x-k8s.io/cluster-name: keys-1
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: keys-1
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: listed
        cluster.x-k8s.io/cluster-name: keys-1
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: keys-1-listed-160bd6ef
      clusterName: keys-1
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: keys-1-listed-42fac012
      version: v1.34.3
