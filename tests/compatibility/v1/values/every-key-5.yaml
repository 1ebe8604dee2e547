controller:
  cpu: 2
  credentialsSecret: backends
  defaultDriver: libvirt
  defaultImage: ubuntu
  enabled: true
  image: registry.example.org/nodemill:1
  imagePullSecrets:
  - registry
  memory: "1Gi"
  nodeSelector:
    system: true
  port: 9090
  replicas: 2
  tolerations:
  - effect: NoSchedule
    key: system
    value: 1
drivers:
  kwok:
    stages: true
join:
  enabled: true
kubernetesVersion: "1.34.3"
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  rehearsal:
    driver: kwok
uninstallStrategy: RemoveWorkloads
