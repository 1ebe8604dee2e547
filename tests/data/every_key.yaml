# Sets every key of the schema, so that each can be changed in turn, sent to the API server, and mixed at random.
enabled: true
global: {site: north}
x-notes: mine
clusterName: full
projectPrefix: example.org
apiVersions: {clusterAPI: v1beta1, openstack: v1beta1}
checksum: {algorithm: sha256}
kubernetesVersion: 1.34.3
machineImage: ubuntu-{{ .Values.kubernetesVersion }}
machineSSHKeyName: ops
machineMetadata: {owner: platform}
cloudName: north
clouds:
  north:
    auth: {auth_url: "https://cloud.example.org:5000", application_credential_secret: hunter2}
    identity_api_version: 3
cloudCACert: cloud-certificate
osDistro: ubuntu
additionalPackages: [nfs-common]
trustedCAs: {corp: corp-certificate}
registryMirrors:
  docker.io: [https://mirror.example.org/v2/docker]
  ghcr.io:
    upstream: https://ghcr.example.org
    mirrors:
      - {url: "https://mirror.example.org", capabilities: [pull], skipVerify: true, overridePath: false}
registryAuth:
  ghcr.io: {username: robot, password: hunter2}

nodeGroupDefaults:
  machineCount: 2

nodeGroups:
  # All that OpenStack v1alpha6 can express too.
  classic:
    enabled: true
    driver: clusterapi
    paused: true
    deletionProtection: false
    rebuild: first
    machineFlavor: m1.large
    machineImageId: 0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
    machineSSHKeyName: team
    machineMetadata: {team: data}
    machineConfigDrive: true
    serverGroupId: 1f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
    machineRootVolume: {diskSize: 100, volumeType: ssd, availabilityZone: volumes-1}
    machineNetworking:
      networks:
        - uuid: 2f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
        - filter: {name: legacy}
          fixedIP: 192.0.2.1
          subnets:
            - uuid: 3f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
            - filter: {name: legacy-v6, projectId: p1, gateway_ip: "2001:db8::1", ipv6RaMode: slaac}
      ports:
        - {}
        - network: {id: 4f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51}
          disablePortSecurity: true
        - network:
            filter: {name: storage, description: fast, projectID: p1, tags: "a,b", tagsAny: [c], notTags: [d], notTagsAny: [e]}
          fixedIPs:
            - subnet: {id: 5f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51}
              ipAddress: 192.0.2.2
            - subnet:
                filter:
                  name: storage-v6
                  description: six
                  projectID: p1
                  cidr: 2001:db8::/64
                  ipVersion: 6
                  gatewayIP: "2001:db8::1"
                  ipv6AddressMode: slaac
                  ipv6RAMode: slaac
                  tags: [a]
                  tagsAny: [b]
                  notTags: [c]
                  notTagsAny: [d]
          securityGroups: [{name: storage, projectId: p1}]
          nameSuffix: storage
          description: for Ceph
          tags: [ceph]
          trunk: false
          adminStateUp: true
          macAddress: "52:54:00:12:34:56"
          hostID: host-1
          vnicType: direct
          profile: {ovsHWOffload: true, trustedVF: true}
          allowedAddressPairs: [{ipAddress: 192.0.2.0/24, macAddress: "52:54:00:12:34:57"}]
          valueSpecs: [{name: qos, key: qos_policy_id, value: gold}]
    machineSpec:
      securityGroups: [{name: workers}, {id: 6f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51}]
      tags: [k8s]
      trunk: true
      identityRef: {name: team-cloud, cloudName: team}

  booted:
    kubernetesVersion: v1.33.1
    failureDomain: zone-1
    machineFlavor: m1.small
    machineImage: debian-{{ .Values.kubernetesVersion | replace "." "-" }}
    autoscale: true
    machineCountMin: 0
    machineCountMax: 9
    machineCount: 4
    capacity: {cpu: 16, memory: 64Gi, ephemeralDisk: 100Gi, maxPods: 110}
    gpus: {count: 2, resourceName: amd.com/gpu}
    sshAuthorizedKeys: [ssh-ed25519 AAAA1]
    nodeLabels: {team: data, node-role.kubernetes.io/gpu: "true"}
    nodeTaints: [{key: dedicated, value: gpu, effect: NoSchedule}]
    nodeDrainTimeout: 10m
    nodeVolumeDetachTimeout: 90s
    nodeDeletionTimeout: 1h
    rolloutStrategy:
      type: RollingUpdate
      rollingUpdate: {maxUnavailable: 25%, maxSurge: 1, deletePolicy: Oldest}
      remediation: {maxInFlight: 2}
    healthCheck:
      enabled: true
      spec:
        maxUnhealthy: 40%
        unhealthyRange: "[1-3]"
        nodeStartupTimeout: 10m
        unhealthyConditions: [{type: Ready, status: Unknown, timeout: 2m}]
        unhealthyMachineConditions: [{type: NodeReady, status: "False", timeout: 3m}]
        remediationTemplate: {apiVersion: example.org/v1, kind: RebootTemplate, name: reboot}
    kubeadmConfigSpec:
      format: cloud-config
      verbosity: 2
      bootCommands: [echo early]
      preKubeadmCommands: [echo before]
      postKubeadmCommands: [echo after]
      files:
        - {path: /etc/motd, content: aGk=, encoding: base64, owner: "root:root", permissions: "0644", append: true, contentFormat: Raw}
        - {path: /etc/token, contentFrom: {secret: {name: tokens, key: node}}}
      users:
        - name: ops
          gecos: Operations
          groups: adm
          primaryGroup: ops
          homeDir: /home/ops
          shell: /bin/bash
          sudo: ALL=(ALL) NOPASSWD:ALL
          inactive: false
          lockPassword: false
          passwd: hunter2
          sshAuthorizedKeys: [ssh-ed25519 AAAA2]
        - {name: audit, passwdFrom: {secret: {name: passwords, key: audit}}}
      ntp: {enabled: true, servers: [ntp.example.org]}
      mounts: [[LABEL=data, /data]]
      diskSetup:
        partitions: [{device: /dev/vdb, layout: true, overwrite: true, tableType: gpt}]
        filesystems:
          - {device: /dev/vdb, filesystem: ext4, label: data, partition: auto, overwrite: true, replaceFS: ntfs, extraOpts: [-F]}
      joinConfiguration:
        caCertPath: /etc/kubernetes/pki/ca.crt
        skipPhases: [preflight]
        patches: {directory: /etc/kubernetes/patches}
        nodeRegistration:
          name: "{{ ds.meta_data.name }}"
          kubeletExtraArgs: {max-pods: 110, node-labels: zone=z1}
          taints: [{key: slow, effect: PreferNoSchedule}]
          criSocket: unix:///run/containerd/containerd.sock
          ignorePreflightErrors: [Swap]
          imagePullPolicy: Always
          imagePullSerial: false
        discovery:
          timeout: 3m
          tlsBootstrapToken: hunter2
          file: {kubeConfigPath: /etc/discovery.conf}
          bootstrapToken:
            apiServerEndpoint: api.example.org:6443
            token: hunter2
            caCertHashes: ["sha256:1"]
            unsafeSkipCAVerification: true

  ignited:
    machineFlavor: m1.small
    kubeadmConfigSpec:
      format: ignition
      ignition: {containerLinuxConfig: {additionalConfig: "storage: {}", strict: true}}

  # Not for Cluster API v1beta2.
  retrying:
    machineFlavor: m1.small
    kubeadmConfigSpec: {useExperimentalRetryJoin: true}

  # Not for OpenStack v1alpha6.
  modern:
    machineImage: ""
    additionalBlockDevices:
      data: {size: 20, volumeType: ssd, availabilityZone: volumes-1}
      scratch: {size: 10, type: Local}
    machineNetworking:
      ports: [{propagateUplinkStatus: true, fixedIPs: [{ipAddress: 192.0.2.3}]}]
    machineSpec:
      flavorID: "42"
      image: {filter: {name: ubuntu, tags: [stable]}}
      serverGroup: {filter: {name: spread}}
      identityRef: {type: ClusterIdentity, region: north}
      floatingIPPoolRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackFloatingIPPool, name: public}
      schedulerHintAdditionalProperties:
        - {name: fast, value: {type: Bool, bool: true}}
        - {name: rack, value: {type: Number, number: 7}}
        - {name: cell, value: {type: String, string: c1}}
  referenced:
    machineFlavor: m1.small
    machineImage: ""
    machineSpec:
      image: {imageRef: {name: ubuntu}}
---
# The keys that the first document rules out.
kubernetesVersion: 1.34.3
machineImageId: 0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
cloudCredentialsSecretName: existing-cloud
registryAuthSecretName: existing-registry
osDistro: flatcar
trustedCAs: {corp: corp-certificate}
nodeGroups:
  - {name: listed, machineFlavor: m1.small, machineCount: 1, sshAuthorizedKeys: [ssh-ed25519 AAAA1]}
---
# VNodes, beside a Cluster API group.
kubernetesVersion: 1.34.3
machineImage: ubuntu
cloudCredentialsSecretName: existing-cloud
registryAuthSecretName: existing-registry
registryMirrors: {docker.io: [https://mirror.example.org/v2/docker]}
trustedCAs: {corp: corp-certificate}
join: {enabled: true, kubeconfig: workload.kubeconfig, kubeconfigSecret: workload}
reservedIPs:
  - {ipAddress: 192.168.255.100, hwAddress: "DA:5A:20:F5:E4:C1"}
  - {ipAddress: "2001:DB8:0:0:1:0:0:1"}
drivers:
  libvirt:
    uri: qemu:///session
    pool: images
    network: nodes
    domainType: qemu
    hosts:
      h1: {uri: "qemu+ssh://h1.example.org/system", pool: fast, network: lan, domainType: kvm}
      h2: {uri: "qemu+ssh://h2.example.org/system"}
  openstack: {cloud: north}
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  beside:
    machineFlavor: m1.small
  metal:
    driver: libvirt
    machineCount: 3
    paused: true
    rebuild: first
    cpu: {cores: 4, sockets: 2, threads: 2}
    memory: {guest: 1.5Gi}
    machineRootVolume: {diskSize: 40}
    additionalBlockDevices: {data: {size: 100}}
    devices:
      disks: [{name: disk-0, disk: {bus: scsi}}]
      interfaces:
        - {name: lan, model: e1000, network: lan, bridge: {}}
        - {name: nat, masquerade: {}}
    hosts: [h1]
    staticIPs: [192.168.255.10-192.168.255.11, "2001:db8::a1", 192.168.255.20]
    nodeLabels: {team: data, node-role.kubernetes.io/gpu: "true"}
    nodeTaints: [{key: dedicated, value: gpu, effect: NoSchedule}]
    sshAuthorizedKeys: [ssh-ed25519 AAAA1]
    healthCheck: {spec: {unhealthyRange: "[1-3]"}}
    kubeadmConfigSpec:
      verbosity: 2
      bootCommands: [echo early]
      preKubeadmCommands: ["echo {{ local_hostname }}"]
      postKubeadmCommands: [echo after]
      files:
        - {path: /etc/motd, content: hello, append: true}
        - {path: /etc/token, contentFrom: {secret: {name: tokens, key: node}}}
      users:
        - {name: ops, homeDir: /home/ops, lockPassword: false, primaryGroup: ops, sshAuthorizedKeys: [ssh-ed25519 AAAA2]}
      ntp: {enabled: true, servers: [ntp.example.org]}
      mounts: [[LABEL=data, /data]]
      diskSetup:
        partitions: [{device: /dev/vdb, layout: true, tableType: gpt}]
        filesystems: [{device: /dev/vdb, filesystem: ext4, label: data, replaceFS: ntfs, extraOpts: [-F]}]
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {max-pods: 110}
  direct:
    driver: openstack
    machineFlavor: m1.large
    failureDomain: zone-1
    machineImageId: 0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
    machineMetadata: {team: data}
    machineRootVolume: {diskSize: 100, volumeType: ssd}
    additionalBlockDevices: {data: {size: 20}}
    machineNetworking: {ports: [{network: {name: lab}}]}
    machineSpec: {securityGroups: [{name: workers}], tags: [k8s]}
    staticIPs: [10.0.0.1, 10.0.0.3-10.0.0.4]
  simulated:
    driver: kwok
    capacity: {cpu: 16, ephemeralDisk: 100Gi}
    gpus: {count: 8}
    rolloutStrategy: {rollingUpdate: {maxSurge: 50%}}
---
# What only matters when machines are run.
machineImage: ubuntu
drivers:
  libvirt:
    images: {ubuntu: images/ubuntu.qcow2}
    networks:
      lan: {bridge: br0, cidr: 192.0.2.0/24, gateway: 192.0.2.1, nameServers: [192.0.2.2]}
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  stateful:
    driver: libvirt
    cpu: {model: Skylake-Server-v1}
    additionalBlockDevices: {data: {size: 10, retain: true}}
    readyPort: 22
    rolloutStrategy: {pauseBetweenBatches: 1m}
  database:
    driver: openstack
    machineFlavor: m1.large
    additionalBlockDevices: {data: {size: 10, retain: true}}
---
# A group that another tool made. Its machine template is pinned, and its bootstrap template has since changed.
kubernetesVersion: 1.34.3
machineImage: ubuntu
cloudCredentialsSecretName: existing-cloud
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  adopted:
    machineFlavor: m1.small
    pinnedNames:
      machineDeployment: legacy-md-0
      machineHealthCheck: legacy-check
      selector: {pool: 0}
      templateLabels: {tier: true}
      machineTemplate: {name: legacy-machine, checksum: "adbbc75b220c034aca0d75461d767e755b92967672ae20fca403f74962518b36"}
      bootstrapTemplate: {name: legacy-bootstrap, checksum: "0123456789abcdef0123456789abcdef"}
  hinted:
    machineFlavor: m1.small
    autoscale: true
    machineCountMin: 1
    machineCountMax: 3
    capacity: {labels: {topology.kubernetes.io/zone: 1}, taints: [{key: gpu, value: 1, effect: NoSchedule}]}
---
# The controller.
kubernetesVersion: 1.34.3
join: {enabled: true}
uninstallStrategy: RemoveWorkloads
drivers:
  kwok: {stages: true}
controller:
  enabled: true
  image: registry.example.org/nodemill:1
  imagePullSecrets: [registry]
  replicas: 2
  port: 9090
  cpu: 2
  memory: 1Gi
  nodeSelector: {system: true}
  tolerations: [{key: system, value: 1, effect: NoSchedule}]
  credentialsSecret: backends
  defaultDriver: libvirt
  defaultImage: ubuntu
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  rehearsal: {driver: kwok}
---
# GPUs, HPC hardware, virtualization and GpuJobs.
side: both
kubernetesVersion: 1.34.3
machineImage: ubuntu
cloudCredentialsSecretName: existing-cloud
controller: {enabled: true, image: nodemill}
gpuJobs:
  types:
    train: {nodeGroup: hpc, image: trainer, command: [train, --fast]}
    render: {nodeGroup: shared, image: renderer}
virtualization:
  enabled: true
  namespace: kubevirt
  mediatedTypesField: mediatedDevicesTypes
  spec:
    infra: &placement
      nodePlacement:
        nodeSelector: {zone: a}
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: Exists}]}]
          podAffinity: {}
          podAntiAffinity: {}
        tolerations: [{key: slow, operator: Equal, value: "1", effect: NoExecute, tolerationSeconds: 60}]
    workloads: *placement
    featureGates:
      {withHostPassthroughCPU: true, enableCommonBootImageImport: false, deployTektonTaskResources: true,
       deployKubeSecondaryDNS: true, nonRoot: false}
    liveMigrationConfig:
      {parallelMigrationsPerCluster: 10, parallelOutboundMigrationsPerNode: 1, bandwidthPerMigration: 64Mi,
       completionTimeoutPerGiB: 400, progressTimeout: 100, network: migration, allowAutoConverge: true, allowPostCopy: true}
    permittedHostDevices:
      pciHostDevices: [{pciDeviceSelector: "10DE:20B5", resourceName: nvidia.com/a100, externalResourceProvider: true, disabled: false}]
      mediatedDevices: [{mdevNameSelector: GRID A100-4C, resourceName: nvidia.com/a100-4c, externalResourceProvider: true, disabled: true}]
    mediatedDevicesConfiguration:
      mediatedDevicesTypes: [nvidia-223]
      mediatedDeviceTypes: [nvidia-224]
      nodeMediatedDeviceTypes: [{nodeSelector: {rack: "1"}, mediatedDevicesTypes: [nvidia-225], mediatedDeviceTypes: [nvidia-226]}]
    certConfig: {ca: {duration: 96h, renewBefore: 48h}, server: {duration: 48h, renewBefore: 1h}}
    resourceRequirements: {storageWorkloads: {limits: {cpu: 2}, requests: {memory: 1Gi}, claims: [{name: scratch}]}}
    localStorageClassName: local
    scratchSpaceStorageClass: fast
    vddkInitImage: registry.example.org/vddk
    defaultCPUModel: Skylake-Server
    obsoleteCPUs: {minCPUModel: Haswell, cpuModels: [Opteron_G2]}
    commonTemplatesNamespace: templates
    tektonPipelinesNamespace: pipelines
    storageImport: {insecureRegistries: ["registry.example.org:5000"]}
    workloadUpdateStrategy: {workloadUpdateMethods: [Evict], batchEvictionSize: 2, batchEvictionInterval: 5m0s}
    dataImportCronTemplates:
      - metadata: {name: debian}
        spec:
          managedDataSource: debian
          schedule: 0 3 * * *
          template: {spec: {source: {registry: {url: "docker://registry.example.org/debian"}}}}
    filesystemOverhead: {global: "0.1", storageClass: {fast: "0.05"}}
    uninstallStrategy: RemoveWorkloads
    logVerbosityConfig:
      kubevirt: {virtAPI: 1, virtController: 2, virtHandler: 3, virtLauncher: 4, virtOperator: 5, nodeVerbosity: {node-1: 6}}
    tlsSecurityProfile:
      {type: Custom, old: {}, intermediate: {}, modern: {}, custom: {ciphers: [ECDHE-RSA-AES128-GCM-SHA256], minTLSVersion: VersionTLS12}}
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  hpc:
    driver: libvirt
    cpu: {cores: 16, dedicatedCpuPlacement: true}
    memory: {guest: 64Gi, hugepages: {pageSize: 1Gi}}
    gpus: {count: 2, resourceName: nvidia.com/h100, pciSelector: "10DE:2331", taint: true}
    devices:
      hostDevices: [{name: infiniband, pciSelector: "15b3:101b", count: 2}]
    virtualizationRoles: [workloads]
  shared:
    machineFlavor: g1.t4
    autoscale: true
    machineCountMin: 1
    machineCountMax: 3
    capacity: {cpu: 7500m, memory: 32G}
    gpus: {count: 1, resourceName: nvidia.com/t4-1b, mediatedType: nvidia-222, mediatedName: GRID T4-1B}
    virtualizationRoles: [infra, workloads]
---
# What a change of each key renames, written apart from the schema and the code in order to test both. For VNodes, the
# templates are the VNode and its ConfigMap. The longest matching key decides. This has to be the last document.
both templates: >-
  checksum clusterName driver name pinnedNames.machineDeployment
the machine template: >-
  additionalBlockDevices cloudCredentialsSecretName machineConfigDrive machineFlavor machineImage machineImageId
  machineMetadata machineNetworking machineRootVolume machineSpec machineSSHKeyName serverGroupId cpu devices hosts
  memory staticIPs pinnedNames.machineTemplate
the bootstrap template: >-
  additionalPackages kubeadmConfigSpec nodeLabels nodeTaints osDistro projectPrefix rebuild registryAuthSecretName
  registryMirrors sshAuthorizedKeys trustedCAs gpus.taint join.enabled pinnedNames.bootstrapTemplate
a field that rolls: >-
  failureDomain kubernetesVersion
nothing: >-
  apiVersions autoscale capacity cloudCACert cloudName clouds deletionProtection enabled global gpus healthCheck
  machineCount machineCountMax machineCountMin nodeDeletionTimeout nodeDrainTimeout nodeVolumeDetachTimeout paused
  registryAuth rolloutStrategy x-notes nodeLabels.node-role\.kubernetes\.io/gpu kubeadmConfigSpec.users[0].passwd
  kubeadmConfigSpec.joinConfiguration.discovery.tlsBootstrapToken
  kubeadmConfigSpec.joinConfiguration.discovery.bootstrapToken.token drivers readyPort join reservedIPs pinnedNames
  controller uninstallStrategy side virtualization virtualizationRoles gpuJobs
