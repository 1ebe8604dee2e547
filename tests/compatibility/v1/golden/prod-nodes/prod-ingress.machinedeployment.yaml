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
    capi.stackhpc.com/node-group: ingress
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-ingress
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
      capi.stackhpc.com/node-group: ingress
      cluster.x-k8s.io/cluster-name: prod
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: prod
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: ingress
        cluster.x-k8s.io/cluster-name: prod
        node-role.kubernetes.io/ingress: ""
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: prod-ingress-26e7e790
      clusterName: prod
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 900
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: prod-ingress-94e2032a
      version: v1.34.3
