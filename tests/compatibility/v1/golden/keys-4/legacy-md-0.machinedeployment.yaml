apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    virt.dev/pinned-templates: legacy-machine,legacy-bootstrap
  labels:
    capi.stackhpc.com/cluster: keys-4
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: adopted
    cluster.x-k8s.io/cluster-name: keys-4
    virt.dev/release: keys-4
  name: legacy-md-0
  namespace: keys-4
spec:
  clusterName: keys-4
  deletion:
    order: Random
  replicas: 2
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  selector:
    matchLabels:
      pool: "0"
  template:
    metadata:
      labels:
        pool: "0"
        tier: "true"
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: keys-4-adopted-b8b02622
      clusterName: keys-4
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: legacy-machine
      version: v1.34.3
