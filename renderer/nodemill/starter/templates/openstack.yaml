# yaml-language-server: $schema=../.nodemill/values.schema.json
# Servers on OpenStack. `nodemill apply` runs them, and needs no Kubernetes cluster.

machineImage: ubuntu-24.04

drivers:
  openstack: {cloud: openstack}  # an entry of your clouds.yaml

# A group's name is its identity: under a new name, it gets new machines.
nodeGroups:
  general:
    driver: openstack
    machineFlavor: m1.large  # a new flavor replaces the machines
    machineCount: 3  # a new count does not
    machineNetworking:
      ports: [{network: {name: private}}]
    sshAuthorizedKeys: []  # add yours, to log in
