apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capacity.cluster-autoscaler.kubernetes.io/cpu: "16"
    capacity.cluster-autoscaler.kubernetes.io/labels: capi.stackhpc.com/node-group=batch
    capacity.cluster-autoscaler.kubernetes.io/memory: "64Gi"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "10"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: batch
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-batch
  namespace: clusters
spec:
  clusterName: edge
  deletion:
    order: Random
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
      capi.stackhpc.com/node-group: batch
      cluster.x-k8s.io/cluster-name: edge
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: edge
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: batch
        cluster.x-k8s.io/cluster-name: edge
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: edge-batch-11c9ac58
      clusterName: edge
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: edge-batch-29afcbe2
      version: v1.34.3
