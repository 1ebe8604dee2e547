# What both engines say when they refuse values that the schema lets through. Each %s takes one argument.
clusterLevelKeys: >-
  the values describe a whole cluster (%s), and without cluster.enabled only its node groups are rendered. For a new
  cluster, set that. For one that runs, swapping the chart of its release would delete the Cluster with every machine:
  see nodemill adopt --with-cluster, or install nodemill as a second release under another name, and set clusterName
rendererOnlyChecksum: >-
  checksum.algorithm is %s, which Helm templates cannot compute; use sha256, or render with the nodemill command
emptyPrefix: projectPrefix is empty; remove the key, or give a domain such as example.org
unknownCloud: clouds has no entry named '%s'; set cloudName to one of its entries (%s)
flatcarPackages: additionalPackages needs apt, which Flatcar does not have; build the packages into the image
noControllerImage: the controller is enabled and has no image; build the Dockerfile, and set controller.image
unreachableJoin: >-
  the controller cannot read the file join.kubeconfig; put it into a Secret, and name that in join.kubeconfigSecret

groupName: >-
  '%s' cannot name a node group; use 1 to 63 lower-case letters, digits and dashes, starting with a letter and not
  ending with a dash
reservedName: "'control-plane' cannot name a node group, as the control plane's objects take that name; choose another"
repeatedName: two node groups are named '%s'; rename or remove one
sharedObjectName: the node groups '%s' and '%s' would both have the object %s; change pinnedNames, or rename one

noVersion: no Kubernetes version specified for node group '%s'; set kubernetesVersion
partialVersion: >-
  node group '%s' has the Kubernetes version '%s'; give the full version, such as 1.30.2 (YAML reads 1.30 as 1.3)
noCount: no machine count specified for node group '%s'; set machineCount
noBound: node group '%s' is autoscaled and has no %s; set it
crossedBounds: node group '%s' has a machineCountMin of %s, above its machineCountMax of %s; lower it
noBudget: node group '%s' could never roll out, as maxUnavailable and maxSurge are both 0; raise one of them
shortStartup: node group '%s' has a nodeStartupTimeout below 30s, which Cluster API refuses; raise it, or use 0

noFlavor: no flavor specified for node group '%s'; set machineFlavor
noImage: "node group '%s' has no image. Either machineImage or machineImageId is required"
repeatedZone: node group '%s' has the zone '%s' twice in failureDomains; remove one
longZonedName: node group '%s' has several failureDomains, so its name can have 53 characters at most; shorten it
sharedSelector: >-
  node group '%s' has a pinned selector that would match the machines of its other zones too; give those zones a group of
  their own
unknownInOrder: rollout.order names '%s', which is no node group; correct it. The control plane always goes first
repeatedInOrder: rollout.order names '%s' twice; keep it in one wave
unknownTimeZone: the time zone '%s' is not known; write its IANA name, such as Europe/London
emptyWindow: the window from %s needs at least one day, and a duration from 1s to 168h
longSoak: node group '%s' has a soak that none of its windows can hold; shorten the soak, or lengthen a window
agedWithoutRoom: >-
  node group '%s' has a maxMachineAge, and such a VNode has to go before its successor comes; set a maxUnavailable of at
  least 1, or its rollout.maxMachineAge to 0
bothSet: node group '%s' has both %s and %s; keep one
imageSyntax: >-
  node group '%s' has a machineImage with '%s'; between {{ and }} write .Values.x, .Release.Name or .Release.Namespace,
  piped through default, lower, replace, toString, trim, trimPrefix, trimSuffix, trunc or upper
imageValue: node group '%s' has a machineImage that uses %s, which is unset or not plain ASCII text; set it
longImage: node group '%s' has a machineImage that is or grows over %s characters long; shorten it
imageSecret: node group '%s' has a machineImage that uses %s, which may hold secrets; refer to another value
noDiskSize: node group '%s' has no size for the block device '%s'; set its size in GiB
localVolume: >-
  node group '%s' gives the Local block device '%s' a volumeType, an availabilityZone or retain; remove them, or use type Volume
rootDevice: node group '%s' has a root volume and a block device named 'root'; rename the device
openPort: node group '%s' has a port with both securityGroups and disablePortSecurity; remove one

reservedLabel: >-
  node group '%s' has the label '%s', which the kubelet refuses and Cluster API does not sync; use
  node-role.kubernetes.io, node-restriction.kubernetes.io or a domain of your own
reservedFlagLabel: >-
  node group '%s' has '%s' in the kubelet's node-labels, with which it refuses to start; move it to nodeLabels
reservedPrefix: >-
  every Node would have the label '%s', with which the kubelet refuses to start; use a domain of your own as projectPrefix
flagLabel: >-
  node group '%s' has '%s' in the kubelet's node-labels, with which it refuses to start; write key=value, each in up to
  63 letters, digits, dashes, dots and underscores
flagTaint: >-
  node group '%s' has '%s' in the kubelet's register-with-taints, with which it refuses to start; write key=value:NoSchedule
repeatedTaint: node group '%s' has two taints for '%s'; remove one
repeatedFile: >-
  node group '%s' writes the file '%s' twice; remove one, minding the files of trustedCAs, registryMirrors and
  registryAuth
needsIgnition: node group '%s' has %s, which needs the ignition format; set kubeadmConfigSpec.format to ignition
notWithIgnition: node group '%s' has %s, which Ignition cannot do; remove it

tooLong: node group '%s' has over %s characters in %s, which Cluster API refuses; shorten it
tooMany: node group '%s' has over %s entries in %s, which Cluster API refuses; remove some
tooManyInAll: node group '%s' has over %s %s with those that we add, which Cluster API refuses; remove some
unconvertible: node group '%s' has %s, which %s cannot express; remove it, or choose another version under apiVersions

clusterNeedsV1beta1: a whole cluster cannot be written in OpenStack v1alpha6; choose a later apiVersions.openstack
keptAnnotation: clusterAnnotations has %s, which we set so that no tool deletes the Cluster; remove it
badNetwork: "%s is '%s', which is no valid address or range; write one as 10.0.0.1 or as 10.0.0.0/16"
networkOverlap: "%s overlaps %s; give the Pods, the Services and the machines separate ranges"
unreachableAPIServer: >-
  nothing could reach the API server; under apiServer set enableLoadBalancer, associateFloatingIP or fixedIP, or give a
  controlPlaneEndpoint
floatingWithoutNetwork: >-
  with disableExternalNetwork the API server can have no floating IP; set apiServer.associateFloatingIP to false
twoRemotes: >-
  the security group rule '%s' has more than one of remoteIPPrefix, remoteGroupID and remoteManagedGroups; keep one
evenCount: >-
  the control plane has %s machines, and with etcd on them Cluster API accepts only an odd number; use 1, 3 or 5
needsSurge: a control plane of fewer than 3 machines cannot be replaced with a maxSurge of 0; use 1
certificateDays: >-
  the control plane's certificateValidityPeriodDays (by default 365) must be more than its certificatesExpiryDays, and at
  most its caCertificateValidityPeriodDays; change one of them
twoEtcds: the control plane has an external etcd, and also %s, which is for one on its machines; keep one
etcdDisk: etcd.blockDevice needs a size in GiB, and cannot be retained; correct it
noClientId: oidc has an issuerUrl and no clientId; set it
webhookNeeds: authWebhook is azimuth-authorization-webhook, which needs %s; change that, or set authWebhook to none
controlPlaneSecret: the control plane has a user with passwd, whose changes no plan could see; use passwdFrom
longFile: the control plane's file %s would have over %s bytes, which Cluster API refuses; shorten it, or use contentFrom

notForDriver: node group '%s' sets %s, which the driver %s has no use for; remove it
autoscaledVNodes: >-
  node group '%s' is autoscaled, but the cluster autoscaler only scales clusterapi groups; give it a machineCount
tooManyInGroup: node group '%s' has over %s machines, which is the limit for a group of VNodes; split it
tooManyVNodes: the release has over %s VNodes, which is the limit; split it
noImageName: node group '%s' has no image; set machineImage to the name of a volume in the libvirt pool
needsCloudInit: node group '%s' boots with cloud-init, which Flatcar does not have; give it a release of its own
inlineSecret: node group '%s' has a user with passwd, which would be stored in a ConfigMap; use passwdFrom
kubeletFlagsFile: >-
  node group '%s' writes the file '%s', which holds its labels and taints; give further flags as kubeletExtraArgs
portAddress: >-
  node group '%s' gives a port an IP or MAC address, which all of its machines would share; use staticIPs
imagePath: node group '%s' has a machineImage with a slash; give the name of a volume in the libvirt pool
unknownHost: node group '%s' names the host '%s', which drivers.libvirt.hosts does not have; add it there
notAddedHost: node group '%s' has '%s' in addedHosts, which is for new hosts beside those of hosts; name it once
noActiveHost: node group '%s' has only hosts that are draining or lost; give it another under addedHosts
repeatedDevice: node group '%s' has two %s named '%s'; rename one
noInterface: node group '%s' has staticIPs and no interface; add one to devices.interfaces
staticSurge: >-
  node group '%s' has staticIPs or a retained disk, so its machines are replaced in place and cannot surge; use a maxSurge of 0 and a
  maxUnavailable of at least 1
badAddress: >-
  node group '%s' has '%s' in staticIPs; write an IPv4 or IPv6 address, or an IPv4 range from low to high such as
  192.168.0.10-192.168.0.19
badReservation: reservedIPs has '%s'; write a single IPv4 or IPv6 address
tooFewAddresses: node group '%s' has a machineCount of %s, but its staticIPs (%s) hold only %s; append addresses
overlap: "%s overlaps %s; give each address to one of them"
repeatedMAC: the MAC address %s belongs to both %s and %s; change the reservation, or rename the group

noGpuSelector: node group '%s' has GPUs on libvirt, and does not say which; set gpus.pciSelector or gpus.mediatedType
oddHugePages: node group '%s' has %s of memory, which is no whole number of its %s pages; round it
certificateOrder: virtualization.spec.certConfig has %s, with HCO's defaults for what is unset; change one of them
customProfile: virtualization.spec.tlsSecurityProfile needs the type Custom and the key custom together; give both or neither
twoResourceNames: the host device '%s' is offered both as %s and as %s; give it one resourceName
repeatedHostDevice: virtualization.spec.permittedHostDevices lists '%s' twice; remove one
noMediatedTypes: an entry of nodeMediatedDeviceTypes has no types; give it mediatedDeviceTypes, or remove it
unknownJobGroup: the GpuJob type '%s' names the node group '%s', which is not an enabled one; correct it
unknownJobCapacity: >-
  the GpuJob type '%s' runs on node group '%s', whose size is not known; set its capacity.cpu and capacity.memory
