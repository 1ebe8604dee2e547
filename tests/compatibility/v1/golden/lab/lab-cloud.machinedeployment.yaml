apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: cloud
    cluster.x-k8s.io/cluster-name: lab
    virt.dev/release: lab
  name: lab-cloud
  namespace: lab
spec:
  clusterName: lab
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
      capi.stackhpc.com/cluster: lab
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: cloud
      cluster.x-k8s.io/cluster-name: lab
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: lab
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: cloud
        cluster.x-k8s.io/cluster-name: lab
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: lab-cloud-67063125
      clusterName: lab
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: lab-cloud-ec6dd77a
      version: v1.34.3
