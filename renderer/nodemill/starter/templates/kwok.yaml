# yaml-language-server: $schema=../.nodemill/values.schema.json
# Simulated Nodes, to rehearse a rollout. `nodemill apply` makes them in your current cluster, which must run kwok.

kubernetesVersion: 1.34.3

# The scheduler takes simulated Nodes for real ones. This keeps off all pods but those that tolerate it.
nodeGroupDefaults:
  nodeTaints: [{key: simulated, effect: NoSchedule}]

# A group's name is its identity: under a new name, it gets new Nodes.
nodeGroups:
  general:
    driver: kwok
    machineCount: 3
    capacity: {cpu: 8, memory: 32Gi}  # what the scheduler sees
  gpu:
    driver: kwok
    machineCount: 1
    gpus: {count: 4, taint: true}
