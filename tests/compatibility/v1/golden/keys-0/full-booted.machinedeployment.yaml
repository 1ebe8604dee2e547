apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capacity.cluster-autoscaler.kubernetes.io/cpu: "16"
    capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk: "100Gi"
    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "2"
    capacity.cluster-autoscaler.kubernetes.io/gpu-type: amd.com/gpu
    capacity.cluster-autoscaler.kubernetes.io/labels: example.org/node-group=booted,node-role.kubernetes.io/gpu=true,node.cluster.x-k8s.io/gpu=amd.com.gpu,team=data
    capacity.cluster-autoscaler.kubernetes.io/maxPods: "110"
    capacity.cluster-autoscaler.kubernetes.io/memory: "64Gi"
    capacity.cluster-autoscaler.kubernetes.io/taints: dedicated=gpu:NoSchedule,slow=:PreferNoSchedule
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: booted
    virt.dev/release: keys-0
  name: full-booted
  namespace: keys-0
spec:
  clusterName: full
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: full
      example.org/cluster: full
      example.org/component: worker
      example.org/node-group: booted
  strategy:
    remediation:
      maxInFlight: 2
    rollingUpdate:
      deletePolicy: Oldest
      maxSurge: 1
      maxUnavailable: "25%"
    type: RollingUpdate
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: full
        example.org/cluster: full
        example.org/component: worker
        example.org/node-group: booted
        node-role.kubernetes.io/gpu: "true"
        node.cluster.x-k8s.io/gpu: amd.com.gpu
    spec:
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: full-booted-987c3b7d
      clusterName: full
      failureDomain: zone-1
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: OpenStackMachineTemplate
        name: full-booted-32771e1e
      nodeDeletionTimeout: "1h0m0s"
      nodeDrainTimeout: "10m0s"
      nodeVolumeDetachTimeout: "1m30s"
      version: v1.33.1
