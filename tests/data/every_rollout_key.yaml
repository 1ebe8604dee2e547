# Sets every key of `rollout`, and `failureDomains` for each driver that has it.
kubernetesVersion: 1.34.3
machineImage: ubuntu
cloudCredentialsSecretName: cloud
controller: {enabled: true, image: nodemill}
rollout:
  order: [[canary, simulated], [general, retired]]
  canary: {machines: 2, soak: 10m}
  windows:
    - {days: [Sun, Sat], start: "22:00", duration: 6h, timeZone: Europe/London}
    - {start: "3:30", duration: 5m}
  maxMachineAge: 720h
nodeGroupDefaults: {machineFlavor: small, machineCount: 1, failureDomain: az0}
nodeGroups:
  canary:
    rollout: {canary: {machines: 0}, windows: [], maxMachineAge: 0}
  general:
    machineCount: 7
    failureDomains: [az1, AZ_2, 3]
    rolloutStrategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}}
    rollout:
      canary: {machines: 1, soak: 1h}
      windows: [{days: [Mon], start: "09:00", duration: 2h, timeZone: Asia/Kolkata}]
      maxMachineAge: 240h
  batch:
    autoscale: true
    machineCountMin: 0
    machineCountMax: 5
    capacity: {cpu: 4, memory: 8Gi}
    failureDomains: [az1, az2]
    pinnedNames: {machineDeployment: theirs, selector: {pool: batch}, templateLabels: {old: label}}
  manual:
    rolloutStrategy: {type: OnDelete}
  retired: {enabled: false}
  servers: {driver: openstack, machineCount: 3, failureDomains: [az1, az2]}
  simulated: {driver: kwok, machineCount: 3, failureDomains: [az1, az2]}
---
# A whole cluster, whose controller runs no VNodes.
cluster: {enabled: true}
kubernetesVersion: 1.34.3
machineImage: ubuntu
cloudCredentialsSecretName: cloud
controller: {enabled: true, image: nodemill}
controlPlane: {machineFlavor: small}
rollout:
  windows: [{start: "22:00", duration: 6h}]
nodeGroupDefaults: {machineFlavor: small, machineCount: 3, failureDomains: [az1, az2]}
nodeGroups:
  general: {machineCount: 4}
  ingress: {failureDomain: az3}
