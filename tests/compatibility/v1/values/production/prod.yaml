# yaml-language-server: $schema=../../chart/values.schema.json
clusterName: prod
cloudCredentialsSecretName: prod-cloud
registryAuthSecretName: prod-registry

nodeGroupDefaults:
  nodeDrainTimeout: 15m
  rolloutStrategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}

nodeGroups:
  general:
    machineFlavor: m1.xlarge
    machineCount: 12
  ingress:
    machineCount: 3
  storage:
    machineCount: 3
    failureDomain: zone-a
    machineNetworking:
      ports: [{}, {network: {name: storage}}]
    additionalBlockDevices:
      data: {size: 500, volumeType: ssd}
    healthCheck: {enabled: false}  # an unhealthy storage node needs a person
