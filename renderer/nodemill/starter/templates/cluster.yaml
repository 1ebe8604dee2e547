# yaml-language-server: $schema=../.nodemill/values.schema.json
# A whole Cluster API cluster on OpenStack, named after the release. Its add-ons, such as the CNI, are a release of their own.

cluster:
  enabled: true
kubernetesVersion: 1.34.3  # a new one upgrades the control plane, and then the workers
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
cloudCredentialsSecretName: cloud-credentials  # a Secret with a clouds.yaml, whose cloud is called openstack

# Choose the networks and the API server's address now, as they cannot change later.
clusterNetworking:
  # externalNetworkId: ...  # needed if the cloud has more than one external network
  internalNetwork: {nodeCidr: 192.168.3.0/24}
kubeNetwork:
  pods: {cidrBlocks: [172.16.0.0/13]}
  services: {cidrBlocks: [172.24.0.0/13]}
apiServer:
  enableLoadBalancer: true

controlPlane:
  machineFlavor: m1.medium  # a new flavor replaces the machines, one at a time
  machineCount: 3  # an odd number
  machineRootVolume: {diskSize: 50}
  certificatesExpiryDays: 30  # replaces each machine before its certificates expire

autoscaler:
  image: {tag: v1.34.2}  # of the cluster's minor version

# What every group has, unless it says otherwise. None of it reaches the control plane.
nodeGroupDefaults:
  machineRootVolume: {diskSize: 50}

# A group's name is its identity: under a new name, it gets new machines.
nodeGroups:
  general:
    machineFlavor: m1.large
    machineCount: 3
