apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: classic
    virt.dev/release: keys-0
  name: full-classic
  namespace: keys-0
spec:
  clusterName: full
  paused: true
  replicas: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: full
      example.org/cluster: full
      example.org/component: worker
      example.org/node-group: classic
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
        example.org/node-group: classic
    spec:
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: full-classic-e08e426e
      clusterName: full
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: OpenStackMachineTemplate
        name: full-classic-64565b70
      nodeDeletionTimeout: "5m0s"
      nodeDrainTimeout: "5m0s"
      nodeVolumeDetachTimeout: "5m0s"
      version: v1.34.3
