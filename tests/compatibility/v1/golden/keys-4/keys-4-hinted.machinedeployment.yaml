apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capacity.cluster-autoscaler.kubernetes.io/labels: capi.stackhpc.com/node-group=hinted,topology.kubernetes.io/zone=1
    capacity.cluster-autoscaler.kubernetes.io/taints: gpu=1:NoSchedule
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "3"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-4
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: hinted
    cluster.x-k8s.io/cluster-name: keys-4
    virt.dev/release: keys-4
  name: keys-4-hinted
  namespace: keys-4
spec:
  clusterName: keys-4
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
      capi.stackhpc.com/cluster: keys-4
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: hinted
      cluster.x-k8s.io/cluster-name: keys-4
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: keys-4
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: hinted
        cluster.x-k8s.io/cluster-name: keys-4
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: keys-4-hinted-d292ae71
      clusterName: keys-4
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: keys-4-hinted-adbbc75b
      version: v1.34.3
