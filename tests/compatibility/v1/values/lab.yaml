# yaml-language-server: $schema=../chart/values.schema.json
# One release with every driver: Cluster API, and VNodes on libvirt, OpenStack and kwok.
kubernetesVersion: 1.34.3
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
cloudCredentialsSecretName: lab-cloud
join: {enabled: true, kubeconfig: workload.kubeconfig}

reservedIPs:
  - {ipAddress: 192.168.255.100, hwAddress: "da:5a:20:f5:e4:ce"}

drivers:
  libvirt:
    hosts:
      left: {uri: "qemu+ssh://left.example.org/system"}
      right: {uri: "qemu+ssh://right.example.org/system"}

nodeGroupDefaults:
  machineFlavor: m1.large  # libvirt and kwok skip it
  machineCount: 1

nodeGroups:
  cloud: {}
  direct:
    driver: openstack
    machineNetworking:
      ports: [{network: {name: lab}}]
  metal:
    driver: libvirt
    machineCount: 3
    cpu: {cores: 4}
    memory: {guest: 8Gi}
    additionalBlockDevices:
      data: {size: 100}
    hosts: [left, right]
    staticIPs: [192.168.255.10-192.168.255.19, 192.168.255.40]
  simulated:
    driver: kwok
    gpus: {count: 8}
