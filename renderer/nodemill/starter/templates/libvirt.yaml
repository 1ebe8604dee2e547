# yaml-language-server: $schema=../.nodemill/values.schema.json
# Virtual machines on a libvirt host. `nodemill apply` runs them, and needs no Kubernetes cluster.

machineImage: debian-12

drivers:
  libvirt:
    uri: qemu:///system
    images:  # files that are uploaded to the pool when a machine first needs them
      debian-12: debian-12-genericcloud-amd64.qcow2  # download it, and keep it out of git

# A group's name is its identity: under a new name, it gets new machines.
nodeGroups:
  general:
    driver: libvirt
    machineCount: 3
    cpu: {cores: 2}  # new hardware replaces the machines, one at a time
    memory: {guest: 4Gi}
    staticIPs: [192.168.122.20-192.168.122.29]  # each keeps its address through replacements
    sshAuthorizedKeys: []  # add yours, to log in
    readyPort: 22  # a new machine counts once this answers
