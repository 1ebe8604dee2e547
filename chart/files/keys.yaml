# Generated from values.schema.json by `make generate`.
clusterLevelKeys: [addons, apiServer, authWebhook, autoscaler, azimuthAuthorizationWebhook, clusterAnnotations, clusterNetworking,
  controlPlane, controlPlaneEndpoint, etcd, kubeNetwork, oidc]
inheritedKeys: [kubernetesVersion, machineImage, machineImageId, machineMetadata, machineSSHKeyName]
notInImageNames: [clouds, cloudCACert, registryAuth, nodeGroupDefaults, nodeGroups]
nullRemovesInside: [additionalBlockDevices, kubeadmConfigSpec, machineMetadata, nodeLabels, registryMirrors]
supersedes:
  gpus.mediatedType:
  - [gpus, pciSelector]
  gpus.pciSelector:
  - [gpus, mediatedType]
  - [gpus, mediatedName]
  machineFlavor:
  - [machineSpec, flavorID]
  machineImage:
  - [machineImageId]
  - [machineSpec, image]
  machineImageId:
  - [machineSpec, image]
  machineSpec.flavorID:
  - [machineFlavor]
  machineSpec.image:
  - [machineImage]
  - [machineImageId]
  - [machineSpec, image]
  machineSpec.serverGroup:
  - [serverGroupId]
  serverGroupId:
  - [machineSpec, serverGroup]
usedBy:
  additionalBlockDevices.*.availabilityZone: [clusterapi, openstack]
  additionalBlockDevices.*.retain: [libvirt, openstack, kwok]
  additionalBlockDevices.*.type: [clusterapi, openstack]
  additionalBlockDevices.*.volumeType: [clusterapi, openstack]
  autoscale: [clusterapi]
  capacity: [clusterapi, openstack, kwok]
  capacity.labels: [clusterapi]
  capacity.taints: [clusterapi]
  cpu: [libvirt, kwok]
  cpu.dedicatedCpuPlacement: [libvirt]
  devices: [libvirt, kwok]
  devices.hostDevices: [libvirt]
  failureDomain: [clusterapi, openstack]
  healthCheck.spec.remediationTemplate: [clusterapi]
  healthCheck.spec.unhealthyMachineConditions: [clusterapi]
  hosts: [libvirt]
  kubeadmConfigSpec.format: [clusterapi]
  kubeadmConfigSpec.ignition: [clusterapi]
  kubeadmConfigSpec.joinConfiguration.discovery: [clusterapi]
  kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs.node-labels: [clusterapi]
  kubeadmConfigSpec.useExperimentalRetryJoin: [clusterapi]
  machineConfigDrive: [clusterapi, openstack]
  machineCountMax: [clusterapi]
  machineCountMin: [clusterapi]
  machineFlavor: [clusterapi, openstack]
  machineImageId: [clusterapi, openstack]
  machineMetadata: [clusterapi, openstack]
  machineNetworking: [clusterapi, openstack]
  machineRootVolume.availabilityZone: [clusterapi, openstack]
  machineRootVolume.volumeType: [clusterapi, openstack]
  machineSSHKeyName: [clusterapi, openstack]
  machineSpec: [clusterapi, openstack]
  machineSpec.floatingIPPoolRef: [clusterapi]
  machineSpec.identityRef: [clusterapi]
  machineSpec.image: [clusterapi]
  memory: [libvirt, kwok]
  memory.hugepages: [libvirt]
  nodeDeletionTimeout: [clusterapi]
  nodeVolumeDetachTimeout: [clusterapi]
  pinnedNames: [clusterapi]
  readyPort: [libvirt, openstack, kwok]
  rolloutStrategy.pauseBetweenBatches: [libvirt, openstack, kwok]
  rolloutStrategy.remediation: [clusterapi]
  serverGroupId: [clusterapi, openstack]
  staticIPs: [libvirt, openstack, kwok]
impliedFields: {overwrite: false, append: false, contentFormat: Raw, format: cloud-config, strict: false, unsafeSkipCAVerification: false,
  imagePullPolicy: IfNotPresent, imagePullSerial: true, useExperimentalRetryJoin: false, inactive: false, lockPassword: true,
  adminStateUp: true, ovsHWOffload: false, trustedVF: false, vnicType: normal, type: Secret}
missingInV1alpha6:
  additionalBlockDevices: [additionalBlockDevices]
  machineSpec.flavorID: [flavorID]
  machineSpec.floatingIPPoolRef: [floatingIPPoolRef]
  machineSpec.identityRef.region: [identityRef, region]
  machineSpec.identityRef.type: [identityRef, type]
  machineSpec.image.filter.tags: [image, filter, tags]
  machineSpec.image.imageRef: [image, imageRef]
  machineSpec.schedulerHintAdditionalProperties: [schedulerHintAdditionalProperties]
  machineSpec.serverGroup.filter: [serverGroup, filter]
