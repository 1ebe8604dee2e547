# yaml-language-server: $schema=../chart/values.schema.json
kubernetesVersion: 1.34.3
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
cloudCredentialsSecretName: research-cloud

nodeGroupDefaults:
  autoscale: true
  machineCountMin: 0

# With no machine to look at, the autoscaler learns from capacity, gpus, labels and taints what a new one offers.
nodeGroups:
  batch:
    machineFlavor: c1.16cpu
    machineCountMax: 40
    capacity: {cpu: 16, memory: 64Gi}
  gpu:
    machineFlavor: g1.a100
    machineCountMax: 4
    capacity: {cpu: 24, memory: 220Gi}
    gpus: {count: 1}
    nodeLabels:
      cluster-api/accelerator: a100
      node-role.kubernetes.io/gpu: ""
    nodeTaints:
      - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
