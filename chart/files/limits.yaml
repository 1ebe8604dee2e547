# The limits of Cluster API's and CAPO's CRDs, for the keys of a group that they run. Limits for all drivers are in the schema.
# A number is the most characters. A list has the most entries, or 0 for any number, and then the limits of each entry.
failureDomain: 256
failureDomains: [0, 256]
healthCheck:
  spec:
    remediationTemplate: {apiVersion: 317, kind: 63, name: 253}
    unhealthyConditions: [100]
    unhealthyMachineConditions: [100, {type: 316}]
    unhealthyRange: 32
kubeadmConfigSpec:
  bootCommands: [1000]
  clusterConfiguration:
    apiServer:
      certSANs: [100, 253]
      extraArgs: [100]
      extraEnvs: [100]
      extraVolumes: &volumes [100, {hostPath: 512, mountPath: 512, name: 512}]
    certificatesDir: 512
    controlPlaneEndpoint: 512
    controllerManager: &component {extraArgs: [100], extraEnvs: [100], extraVolumes: *volumes}
    dns: {imageRepository: 512, imageTag: 256}
    etcd:
      external: {caFile: 512, certFile: 512, endpoints: [50, 512], keyFile: 512}
      local:
        dataDir: 512
        extraArgs: [100]
        extraEnvs: [100]
        imageRepository: 512
        imageTag: 256
        peerCertSANs: [100, 253]
        serverCertSANs: [100, 253]
    imageRepository: 512
    scheduler: *component
  diskSetup:
    filesystems: [100, {device: 256, extraOpts: [100, 256], filesystem: 128, label: 512, partition: 128, replaceFS: 128}]
    partitions: [100, {device: 256}]
  files: [0, {contentFrom: &secret {secret: {key: 256, name: 253}}, owner: 256, path: 512, permissions: 16}]
  ignition: {containerLinuxConfig: {additionalConfig: 32768}}
  initConfiguration:
    localAPIEndpoint: {advertiseAddress: 39}
    nodeRegistration: &registration
      criSocket: 512
      ignorePreflightErrors: [50, 512]
      kubeletExtraArgs: [99]  # and ours for the labels
      name: 253
    patches: {directory: 512}
    skipPhases: [50, 256]
  joinConfiguration:
    caCertPath: 512
    controlPlane: {localAPIEndpoint: {advertiseAddress: 39}}
    discovery:
      bootstrapToken: {apiServerEndpoint: 512, caCertHashes: [100, 512], token: 512}
      file: {kubeConfigPath: 512}
      tlsBootstrapToken: 512
    nodeRegistration: *registration
    patches: {directory: 512}
    skipPhases: [50, 256]
  mounts: [100, [100, 512]]
  ntp: {servers: [100, 512]}
  postKubeadmCommands: [1000]
  users:
    - 0
    - {gecos: 256, groups: 256, homeDir: 256, name: 256, passwd: 256, passwdFrom: *secret, primaryGroup: 256, shell: 256,
       sshAuthorizedKeys: [100], sudo: 256}
kubernetesVersion: 255
machineSpec:
  schedulerHintAdditionalProperties: [0, {value: {string: 255}}]
sshAuthorizedKeys: [100]
# The most entries of these lists, with those that we add.
totals: {files: 200, preKubeadmCommands: 1000, taints: 100, users: 100}
