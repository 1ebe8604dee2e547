# Generated from values.schema.json by `make generate`.
# The defaults are not in values.yaml, where a user's bare key would delete them.
enabled: true
projectPrefix: capi.stackhpc.com
apiVersions: {clusterAPI: v1beta2, openstack: v1beta1}
checksum: {algorithm: sha256}
cloudName: openstack
osDistro: ubuntu
join: {enabled: false}
uninstallStrategy: BlockUninstallIfWorkloadsExist
controller: {enabled: false, replicas: 1, port: 8080, cpu: '1', memory: 512Mi}
side: both
virtualization: {enabled: false, namespace: kubevirt-hyperconverged, mediatedTypesField: mediatedDevicesTypes}
drivers:
  libvirt: {uri: 'qemu:///system', pool: default, network: default, domainType: kvm, autostart: true}
  openstack: {cloud: openstack}
  kwok: {stages: true}
cluster: {enabled: false}
nodeGroupDefaults:
  enabled: true
  driver: clusterapi
  paused: false
  deletionProtection: true
  autoscale: false
  gpus: {resourceName: nvidia.com/gpu}
  machineConfigDrive: false
  cpu: {cores: 2, sockets: 1, threads: 1}
  memory: {guest: 4Gi}
  devices:
    interfaces:
    - {name: default}
  kubeadmConfigSpec:
    joinConfiguration:
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs: {cloud-provider: external}
  nodeDrainTimeout: 5m0s
  nodeVolumeDetachTimeout: 5m0s
  nodeDeletionTimeout: 5m0s
  rolloutStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0, deletePolicy: Random}
  healthCheck:
    enabled: true
    spec:
      maxUnhealthy: 100%
      nodeStartupTimeout: 30m0s
      unhealthyConditions:
      - {type: Ready, status: Unknown, timeout: 5m0s}
      - {type: Ready, status: 'False', timeout: 5m0s}
