cloudCredentialsSecretName: existing-cloud
drivers:
  libvirt:
    domainType: qemu
    hosts:
      h1:
        domainType: kvm
        network: lan
        pool: fast
        uri: qemu+ssh://h1.example.org/system
      h2:
        uri: qemu+ssh://h2.example.org/system
    network: nodes
    pool: images
    uri: qemu:///session
  openstack:
    cloud: north
join:
  enabled: true
  kubeconfig: workload.kubeconfig
  kubeconfigSecret: workload
kubernetesVersion: "1.34.3"
machineImage: ubuntu
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  beside:
    machineFlavor: m1.small
  direct:
    additionalBlockDevices:
      data:
        size: 20
    driver: openstack
    failureDomain: zone-1
    machineFlavor: m1.large
    machineImageId: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
    machineMetadata:
      team: data
    machineNetworking:
      ports:
      - network:
          name: lab
    machineRootVolume:
      diskSize: 100
      volumeType: ssd
    machineSpec:
      securityGroups:
      - name: workers
      tags:
      - k8s
    staticIPs:
    - "10.0.0.1"
    - "10.0.0.3-10.0.0.4"
  metal:
    additionalBlockDevices:
      data:
        size: 100
    cpu:
      cores: 4
      sockets: 2
      threads: 2
    devices:
      disks:
      - disk:
          bus: scsi
        name: disk-0
      interfaces:
      - bridge: {}
        model: e1000
        name: lan
        network: lan
      - masquerade: {}
        name: nat
    driver: libvirt
    healthCheck:
      spec:
        unhealthyRange: "[1-3]"
    hosts:
    - h1
    kubeadmConfigSpec:
      bootCommands:
      - echo early
      diskSetup:
        filesystems:
        - device: /dev/vdb
          extraOpts:
          - "-F"
          filesystem: ext4
          label: data
          replaceFS: ntfs
        partitions:
        - device: /dev/vdb
          layout: true
          tableType: gpt
      files:
      - append: true
        content: hello
        path: /etc/motd
      - contentFrom:
          secret:
            key: node
            name: tokens
        path: /etc/token
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            max-pods: 110
      mounts:
      - - LABEL=data
        - /data
      ntp:
        enabled: true
        servers:
        - ntp.example.org
      postKubeadmCommands:
      - echo after
      preKubeadmCommands:
      - "echo {{ local_hostname }}"
      users:
      - homeDir: /home/ops
        lockPassword: false
        name: ops
        primaryGroup: ops
        sshAuthorizedKeys:
        - ssh-ed25519 AAAA2
      verbosity: 2
    machineCount: 3
    machineRootVolume:
      diskSize: 40
    memory:
      guest: "1.5Gi"
    nodeLabels:
      node-role.kubernetes.io/gpu: "true"
      team: data
    nodeTaints:
    - effect: NoSchedule
      key: dedicated
      value: gpu
    paused: true
    rebuild: first
    sshAuthorizedKeys:
    - ssh-ed25519 AAAA1
    staticIPs:
    - "192.168.255.10-192.168.255.11"
    - "2001:db8::a1"
    - "192.168.255.20"
  simulated:
    capacity:
      cpu: 16
      ephemeralDisk: "100Gi"
    driver: kwok
    gpus:
      count: 8
    rolloutStrategy:
      rollingUpdate:
        maxSurge: "50%"
registryAuthSecretName: existing-registry
registryMirrors:
  docker.io:
  - https://mirror.example.org/v2/docker
reservedIPs:
- hwAddress: DA:5A:20:F5:E4:C1
  ipAddress: "192.168.255.100"
- ipAddress: "2001:DB8:0:0:1:0:0:1"
trustedCAs:
  corp: corp-certificate
