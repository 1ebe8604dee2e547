drivers:
  libvirt:
    images:
      ubuntu: images/ubuntu.qcow2
    networks:
      lan:
        bridge: br0
        cidr: "192.0.2.0/24"
        gateway: "192.0.2.1"
        nameServers:
        - "192.0.2.2"
machineImage: ubuntu
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  database:
    additionalBlockDevices:
      data:
        retain: true
        size: 10
    driver: openstack
    machineFlavor: m1.large
  stateful:
    additionalBlockDevices:
      data:
        retain: true
        size: 10
    cpu:
      model: Skylake-Server-v1
    driver: libvirt
    readyPort: 22
    rolloutStrategy:
      pauseBetweenBatches: "1m"
