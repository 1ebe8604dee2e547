additionalPackages:
- nfs-common
apiVersions:
  clusterAPI: v1beta1
  openstack: v1beta1
checksum:
  algorithm: sha256
cloudCACert: cloud-certificate
cloudName: north
clouds:
  north:
    auth:
      application_credential_secret: hunter2
      auth_url: https://cloud.example.org:5000
    identity_api_version: 3
clusterName: full
enabled: true
global:
  site: north
kubernetesVersion: "1.34.3"
machineImage: "ubuntu-{{ .Values.kubernetesVersion }}"
machineMetadata:
  owner: platform
machineSSHKeyName: ops
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  booted:
    autoscale: true
    capacity:
      cpu: 16
      ephemeralDisk: "100Gi"
      maxPods: 110
      memory: "64Gi"
    failureDomain: zone-1
    gpus:
      count: 2
      resourceName: amd.com/gpu
    healthCheck:
      enabled: true
      spec:
        maxUnhealthy: "40%"
        nodeStartupTimeout: "10m"
        remediationTemplate:
          apiVersion: example.org/v1
          kind: RebootTemplate
          name: reboot
        unhealthyConditions:
        - status: Unknown
          timeout: "2m"
          type: Ready
        unhealthyMachineConditions:
        - status: "False"
          timeout: "3m"
          type: NodeReady
        unhealthyRange: "[1-3]"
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
          overwrite: true
          partition: auto
          replaceFS: ntfs
        partitions:
        - device: /dev/vdb
          layout: true
          overwrite: true
          tableType: gpt
      files:
      - append: true
        content: aGk=
        contentFormat: Raw
        encoding: base64
        owner: root:root
        path: /etc/motd
        permissions: "0644"
      - contentFrom:
          secret:
            key: node
            name: tokens
        path: /etc/token
      format: cloud-config
      joinConfiguration:
        caCertPath: /etc/kubernetes/pki/ca.crt
        discovery:
          bootstrapToken:
            apiServerEndpoint: api.example.org:6443
            caCertHashes:
            - sha256:1
            token: hunter2
            unsafeSkipCAVerification: true
          file:
            kubeConfigPath: /etc/discovery.conf
          timeout: "3m"
          tlsBootstrapToken: hunter2
        nodeRegistration:
          criSocket: unix:///run/containerd/containerd.sock
          ignorePreflightErrors:
          - Swap
          imagePullPolicy: Always
          imagePullSerial: false
          kubeletExtraArgs:
            max-pods: 110
          name: "{{ ds.meta_data.name }}"
          taints:
          - effect: PreferNoSchedule
            key: slow
        patches:
          directory: /etc/kubernetes/patches
        skipPhases:
        - preflight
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
      - echo before
      users:
      - gecos: Operations
        groups: adm
        homeDir: /home/ops
        inactive: false
        lockPassword: false
        name: ops
        passwd: hunter2
        primaryGroup: ops
        shell: /bin/bash
        sshAuthorizedKeys:
        - ssh-ed25519 AAAA2
        sudo: ALL=(ALL) NOPASSWD:ALL
      - name: audit
        passwdFrom:
          secret:
            key: audit
            name: passwords
      verbosity: 2
    kubernetesVersion: v1.33.1
    machineCount: 4
    machineCountMax: 9
    machineCountMin: 0
    machineFlavor: m1.small
    machineImage: "debian-{{ .Values.kubernetesVersion | replace \".\" \"-\" }}"
    nodeDeletionTimeout: "1h"
    nodeDrainTimeout: "10m"
    nodeLabels:
      node-role.kubernetes.io/gpu: "true"
      team: data
    nodeTaints:
    - effect: NoSchedule
      key: dedicated
      value: gpu
    nodeVolumeDetachTimeout: "90s"
    rolloutStrategy:
      remediation:
        maxInFlight: 2
      rollingUpdate:
        deletePolicy: Oldest
        maxSurge: 1
        maxUnavailable: "25%"
      type: RollingUpdate
    sshAuthorizedKeys:
    - ssh-ed25519 AAAA1
  classic:
    deletionProtection: false
    driver: clusterapi
    enabled: true
    machineConfigDrive: true
    machineFlavor: m1.large
    machineImageId: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
    machineMetadata:
      team: data
    machineNetworking:
      networks:
      - uuid: "2f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      - filter:
          name: legacy
        fixedIP: "192.0.2.1"
        subnets:
        - uuid: "3f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
        - filter:
            gateway_ip: "2001:db8::1"
            ipv6RaMode: slaac
            name: legacy-v6
            projectId: p1
      ports:
      - {}
      - disablePortSecurity: true
        network:
          id: "4f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      - adminStateUp: true
        allowedAddressPairs:
        - ipAddress: "192.0.2.0/24"
          macAddress: "52:54:00:12:34:57"
        description: for Ceph
        fixedIPs:
        - ipAddress: "192.0.2.2"
          subnet:
            id: "5f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
        - subnet:
            filter:
              cidr: "2001:db8::/64"
              description: six
              gatewayIP: "2001:db8::1"
              ipVersion: 6
              ipv6AddressMode: slaac
              ipv6RAMode: slaac
              name: storage-v6
              notTags:
              - c
              notTagsAny:
              - d
              projectID: p1
              tags:
              - a
              tagsAny:
              - b
        hostID: host-1
        macAddress: "52:54:00:12:34:56"
        nameSuffix: storage
        network:
          filter:
            description: fast
            name: storage
            notTags:
            - d
            notTagsAny:
            - e
            projectID: p1
            tags: a,b
            tagsAny:
            - c
        profile:
          ovsHWOffload: true
          trustedVF: true
        securityGroups:
        - name: storage
          projectId: p1
        tags:
        - ceph
        trunk: false
        valueSpecs:
        - key: qos_policy_id
          name: qos
          value: gold
        vnicType: direct
    machineRootVolume:
      availabilityZone: volumes-1
      diskSize: 100
      volumeType: ssd
    machineSSHKeyName: team
    machineSpec:
      identityRef:
        cloudName: team
        name: team-cloud
      securityGroups:
      - name: workers
      - id: "6f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      tags:
      - k8s
      trunk: true
    paused: true
    rebuild: first
    serverGroupId: "1f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
  ignited:
    kubeadmConfigSpec:
      format: ignition
      ignition:
        containerLinuxConfig:
          additionalConfig: "storage: {}"
          strict: true
    machineFlavor: m1.small
  modern:
    additionalBlockDevices:
      data:
        availabilityZone: volumes-1
        size: 20
        volumeType: ssd
      scratch:
        size: 10
        type: Local
    machineImage: ""
    machineNetworking:
      ports:
      - fixedIPs:
        - ipAddress: "192.0.2.3"
        propagateUplinkStatus: true
    machineSpec:
      flavorID: "42"
      floatingIPPoolRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackFloatingIPPool
        name: public
      identityRef:
        region: north
        type: ClusterIdentity
      image:
        filter:
          name: ubuntu
          tags:
          - stable
      schedulerHintAdditionalProperties:
      - name: fast
        value:
          bool: true
          type: Bool
      - name: rack
        value:
          number: 7
          type: Number
      - name: cell
        value:
          string: c1
          type: String
      serverGroup:
        filter:
          name: spread
  referenced:
    machineFlavor: m1.small
    machineImage: ""
    machineSpec:
      image:
        imageRef:
          name: ubuntu
  retrying:
    kubeadmConfigSpec:
      useExperimentalRetryJoin: true
    machineFlavor: m1.small
osDistro: ubuntu
projectPrefix: example.org
registryAuth:
  ghcr.io:
    password: hunter2
    username: robot
registryMirrors:
  docker.io:
  - https://mirror.example.org/v2/docker
  ghcr.io:
    mirrors:
    - capabilities:
      - pull
      overridePath: false
      skipVerify: true
      url: https://mirror.example.org
    upstream: https://ghcr.example.org
trustedCAs:
  corp: corp-certificate
x-notes: mine
