apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capacity.cluster-autoscaler.kubernetes.io/cpu: "7500m"
    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "1"
    capacity.cluster-autoscaler.kubernetes.io/gpu-type: nvidia.com/t4-1b
    capacity.cluster-autoscaler.kubernetes.io/labels: capi.stackhpc.com/node-group=shared,node-role.kubernetes.io/virt-infra=,node-role.kubernetes.io/virt-workloads=,node.cluster.x-k8s.io/gpu=nvidia.com.t4-1b
    capacity.cluster-autoscaler.kubernetes.io/memory: "32G"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "3"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: shared
    cluster.x-k8s.io/cluster-name: keys-6
    virt.dev/release: keys-6
  name: keys-6-shared
  namespace: keys-6
spec:
  clusterName: keys-6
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
      capi.stackhpc.com/cluster: keys-6
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: shared
      cluster.x-k8s.io/cluster-name: keys-6
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: keys-6
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: shared
        cluster.x-k8s.io/cluster-name: keys-6
        node-role.kubernetes.io/virt-infra: ""
        node-role.kubernetes.io/virt-workloads: ""
        node.cluster.x-k8s.io/gpu: nvidia.com.t4-1b
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: keys-6-shared-c927b7b6
      clusterName: keys-6
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: keys-6-shared-44fb8251
      version: v1.34.3
