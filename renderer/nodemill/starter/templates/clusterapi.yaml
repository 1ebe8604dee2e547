# yaml-language-server: $schema=../.nodemill/values.schema.json
# Worker groups of a Cluster API cluster on OpenStack. The Cluster and its control plane exist already.

clusterName: $release  # the Cluster, in the release's namespace
kubernetesVersion: 1.34.3  # no newer than the control plane's
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
cloudCredentialsSecretName: cloud-credentials  # a Secret with a clouds.yaml, whose cloud is called openstack

# What every group has, unless it says otherwise.
nodeGroupDefaults:
  machineRootVolume: {diskSize: 50}

# A group's name is its identity: under a new name, it gets new machines.
nodeGroups:
  general:
    machineFlavor: m1.large  # a new flavor replaces the machines
    machineCount: 3  # a new count does not
  batch:
    machineFlavor: m1.xlarge
    autoscale: true  # the cluster autoscaler sets the count
    machineCountMin: 1
    machineCountMax: 10
    nodeLabels: {workload: batch}
