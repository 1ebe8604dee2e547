apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: modern
    virt.dev/release: keys-0
  name: full-modern
  namespace: keys-0
spec:
  clusterName: full
  replicas: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: full
      example.org/cluster: full
      example.org/component: worker
      example.org/node-group: modern
  strategy:
    rollingUpdate:
      deletePolicy: Random
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: full
        example.org/cluster: full
        example.org/component: worker
        example.org/node-group: modern
    spec:
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: full-modern-ac298bfa
      clusterName: full
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: OpenStackMachineTemplate
        name: full-modern-a89fc054
      nodeDeletionTimeout: "5m0s"
      nodeDrainTimeout: "5m0s"
      nodeVolumeDetachTimeout: "5m0s"
      version: v1.34.3
