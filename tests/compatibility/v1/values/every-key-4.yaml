cloudCredentialsSecretName: existing-cloud
kubernetesVersion: "1.34.3"
machineImage: ubuntu
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  adopted:
    machineFlavor: m1.small
    pinnedNames:
      bootstrapTemplate:
        checksum: "0123456789abcdef0123456789abcdef"
        name: legacy-bootstrap
      machineDeployment: legacy-md-0
      machineHealthCheck: legacy-check
      machineTemplate:
        checksum: adbbc75b220c034aca0d75461d767e755b92967672ae20fca403f74962518b36
        name: legacy-machine
      selector:
        pool: 0
      templateLabels:
        tier: true
  hinted:
    autoscale: true
    capacity:
      labels:
        topology.kubernetes.io/zone: 1
      taints:
      - effect: NoSchedule
        key: gpu
        value: 1
    machineCountMax: 3
    machineCountMin: 1
    machineFlavor: m1.small
