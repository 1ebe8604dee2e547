apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capacity.cluster-autoscaler.kubernetes.io/cpu: "24"
    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "1"
    capacity.cluster-autoscaler.kubernetes.io/gpu-type: nvidia.com/gpu
    capacity.cluster-autoscaler.kubernetes.io/labels: capi.stackhpc.com/node-group=gpu,cluster-api/accelerator=a100,node-role.kubernetes.io/gpu=,node.cluster.x-k8s.io/gpu=nvidia.com.gpu
    capacity.cluster-autoscaler.kubernetes.io/memory: "220Gi"
    capacity.cluster-autoscaler.kubernetes.io/taints: nvidia.com/gpu=present:NoSchedule
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "4"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: research
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: gpu
    cluster.x-k8s.io/cluster-name: research
    virt.dev/release: research
  name: research-gpu
  namespace: clusters
spec:
  clusterName: research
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
      capi.stackhpc.com/cluster: research
      capi.stackhpc.com/component: worker
      capi.stackhpc.com/node-group: gpu
      cluster.x-k8s.io/cluster-name: research
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: research
        capi.stackhpc.com/component: worker
        capi.stackhpc.com/node-group: gpu
        cluster.x-k8s.io/cluster-name: research
        node-role.kubernetes.io/gpu: ""
        node.cluster.x-k8s.io/gpu: nvidia.com.gpu
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: research-gpu-4d03987c
      clusterName: research
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: research-gpu-85f049e9
      version: v1.34.3
