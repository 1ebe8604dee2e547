# yaml-language-server: $schema=../chart/values.schema.json
# GPU machines on libvirt that run GpuJobs, and shared GPUs for KubeVirt's VMs. Each card is stated once.
kubernetesVersion: 1.34.3
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
join: {enabled: true}
controller: {enabled: true, image: registry.example.org/nodemill:1}
drivers:
  libvirt: {uri: "qemu+tls://gpu-host.example.org/system?pkipath=/etc/nodemill"}

nodeGroupDefaults:
  driver: libvirt
  machineCount: 1

nodeGroups:
  training:
    cpu: {cores: 16, threads: 2, dedicatedCpuPlacement: true}
    memory: {guest: 256Gi, hugepages: {pageSize: 1Gi}}
    gpus: {count: 4, pciSelector: "10de:20b5", taint: true}
    devices:
      hostDevices: [{name: infiniband, pciSelector: "15b3:101b"}]
  desktops:
    cpu: {cores: 16}
    memory: {guest: 64Gi}
    gpus: {count: 2, resourceName: nvidia.com/t4, pciSelector: "10de:1eb8"}
    virtualizationRoles: [infra, workloads]
    nodeDrainTimeout: 0  # a drain waits for every VM to migrate

virtualization:
  enabled: true
  spec:
    liveMigrationConfig: {parallelMigrationsPerCluster: 2}

gpuJobs:
  types:
    train: {nodeGroup: training, image: registry.example.org/trainer:1, command: [python, train.py]}
