# Generated from values.schema.json by `make generate`.
#
# This file shows the keys and their defaults, and sets none: Helm would let a bare key in your values delete a
# default, so the chart merges defaults.yaml by its own rules.

# # With `false` nothing is rendered. A parent chart can use it as its condition.
# enabled: true

# # Helm's global values. Only `machineImage` can refer to them.
# global:

# # The codes of warnings that you have read and accept, for the whole release.
# acknowledge:

# # The cluster that the groups belong to. Defaults to the release name.
# clusterName:

# # The prefix of our labels and annotations. It is part of selectors, so choose it once.
# projectPrefix: capi.stackhpc.com

# # The API versions to write. Values keep one spelling, whichever is chosen.
# apiVersions:
#   clusterAPI: v1beta2
#   openstack: v1beta1

# # How templates are named.
# checksum:
#   algorithm: sha256

# # The full Kubernetes version of the machines, with or without `v`.
# kubernetesVersion:

# # The image's name. It may hold `{{ .Values.x }}`, `{{ .Release.Name }}` and `{{ .Release.Namespace }}`.
# machineImage:

# # The image's ID. It wins over a `machineImage` of the same level.
# machineImageId:

# # The OpenStack key pair to put on the machines.
# machineSSHKeyName:

# # OpenStack server metadata for every machine.
# machineMetadata:

# # An existing Secret whose `clouds.yaml` has a cloud named `openstack`. Defaults to `<release>-cloud-
# # credentials`.
# cloudCredentialsSecretName:

# # The `clouds` of a clouds.yaml, so that such a file works as a values file. One entry goes into our Secret.
# clouds:

# # The entry of `clouds` to use.
# cloudName: openstack

# # The cloud's CA certificate, in PEM form, for our Secret.
# cloudCACert:

# # The image's distribution. `flatcar` boots with Ignition.
# osDistro: ubuntu

# # Packages to install with apt before the machine joins.
# additionalPackages:

# # CA certificates for the machines to trust, in PEM form, by a name of your choice.
# trustedCAs:

# # Mirrors for containerd, by registry: a list of mirrors, or a map with `mirrors` and `upstream`.
# registryMirrors:

# # Registry logins, by registry, for our Secret. Adding the first or removing the last replaces machines; other
# # changes reach new machines only.
# registryAuth:

# # An existing Secret with containerd's `auth.toml`, used in place of `registryAuth`.
# registryAuthSecretName:

# # Addresses that no VNode of the namespace may take.
# reservedIPs:

# # Makes VNodes join an existing cluster. Without it they are plain machines.
# join:
#   enabled: false

# # When machines are replaced. Without it, all groups roll at once. With it, even as `{}`, a halted group stops
# # the others.
# rollout:

# # Whether a group of VNodes may be removed while its Nodes run workloads, which are then drained.
# uninstallStrategy: BlockUninstallIfWorkloadsExist

# # The controller that runs this release's VNodes from the cluster.
# controller:
#   cpu: "1"
#   enabled: false
#   memory: "512Mi"
#   port: 8080
#   replicas: 1

# # Which cluster's objects to render. `virtualization` and `gpuJobs` are the workload cluster's, and the groups
# # the management cluster's.
# side: both

# # KubeVirt's HyperConverged resource.
# virtualization:
#   enabled: false
#   mediatedTypesField: mediatedDevicesTypes
#   namespace: kubevirt-hyperconverged

# # GpuJobs, which the controller runs as batch Jobs.
# gpuJobs:

# # Where VNodes run. None of this goes into a VNode.
# drivers:
#   kwok:
#     stages: true
#   libvirt:
#     autostart: true
#     domainType: kvm
#     network: default
#     pool: default
#     uri: qemu:///system
#   openstack:
#     cloud: openstack

# # What every group inherits. It takes the keys of a group.
# nodeGroupDefaults:
#   # With `false` the group is not rendered.
#   enabled: true
#   # What runs the machines. All but `clusterapi` give VNodes.
#   driver: clusterapi
#   # Holds back the group's rollouts.
#   paused: false
#   # Keeps the group running when it falls out of the values under Helm, Argo CD or Flux.
#   deletionProtection: true
#   # The codes of warnings that you accept for this group, besides those of the levels above.
#   acknowledge:
#   # Any text. Change it to replace the machines.
#   rebuild:
#   # What a group that exists already is called. `nodemill adopt` writes it.
#   pinnedNames:
#   # The number of machines. Required unless the group is autoscaled.
#   machineCount:
#   # Leaves the number of machines to the cluster autoscaler.
#   autoscale: false
#   # The fewest machines of an autoscaled group.
#   machineCountMin:
#   # The most machines of an autoscaled group.
#   machineCountMax:
#   # What one machine offers. The autoscaler needs it to scale from zero. A change replaces only simulated Nodes.
#   capacity:
#   # The GPUs of one machine. A change replaces libvirt and simulated machines, and any whose taint it changes.
#   gpus:
#     resourceName: nvidia.com/gpu
#   # What of `virtualization` runs on its Nodes.
#   virtualizationRoles:
#   # The group's own Kubernetes version.
#   kubernetesVersion:
#   # The availability zone of the machines.
#   failureDomain:
#   # Zones to spread the machines over evenly. Add to the end of the list, as the first zone keeps the group's own
#   # objects.
#   failureDomains:
#   # The flavor's name. Required on OpenStack.
#   machineFlavor:
#   # The group's own image, by name. It wins over an inherited ID.
#   machineImage:
#   # The group's own image, by ID.
#   machineImageId:
#   # The group's own key pair; `""` for none.
#   machineSSHKeyName:
#   # Public keys that may log in as the image's default user.
#   sshAuthorizedKeys:
#   # Server metadata, merged over the top-level entries. A null removes an inherited entry.
#   machineMetadata:
#   # Gives machines a config drive. `additionalBlockDevices` always does.
#   machineConfigDrive: false
#   # The ID of the server group that the machines join.
#   serverGroupId:
#   # The root disk. On OpenStack it is a volume, if `diskSize` is set.
#   machineRootVolume:
#   # Further disks, by name. Unless retained, they are deleted with their machine. A null removes an inherited
#   # entry.
#   additionalBlockDevices:
#   # The CPU topology of a machine.
#   cpu:
#     cores: 2
#     sockets: 1
#     threads: 1
#   # The memory of a machine.
#   memory:
#     guest: "4Gi"
#   # How disks and networks are attached.
#   devices:
#     interfaces:
#     - name: default
#   # A TCP port that has to answer before a machine counts as ready; `0` for none.
#   readyPort:
#   # IPv4 ranges and single addresses. Each slot takes the next one, so only append. Without them, machines use
#   # DHCP and may surge.
#   staticIPs:
#   # Entries of `drivers.libvirt.hosts`. Each slot takes the next one, and the list repeats. Put new ones into
#   # `addedHosts`, which moves fewer machines.
#   hosts:
#   # Hosts that came later, in that order. Each takes its share of the slots, and no other slot moves.
#   addedHosts:
#   # What boots the image. `uefi` is without Secure Boot. Defaults to `bios`.
#   firmware:
#   # `q35` has PCI Express. Defaults to `i440fx`.
#   chipset:
#   # The machines' networks. Without any, they join the cluster's own.
#   machineNetworking:
#   # Fields of the OpenStack machine spec that have no key of their own, as v1beta1 spells them.
#   machineSpec:
#   # Labels for the Nodes. Those that Cluster API syncs, such as `node-role.kubernetes.io/*`, replace no machine. A
#   # null removes an inherited entry.
#   nodeLabels:
#   # Taints that the Nodes register with.
#   nodeTaints:
#   # The bootstrap configuration, as v1beta1 spells it. A null inside it removes what is inherited.
#   kubeadmConfigSpec:
#     joinConfiguration:
#       nodeRegistration:
#         kubeletExtraArgs:
#           cloud-provider: external
#         name: "{{ local_hostname }}"
#   # How long a Node may take to drain; `0` for no limit.
#   nodeDrainTimeout: "5m0s"
#   # How long its volumes may take to detach; `0` for no limit.
#   nodeVolumeDetachTimeout: "5m0s"
#   # How long to retry deleting the Node; `0` for no limit.
#   nodeDeletionTimeout: "5m0s"
#   # How machines are replaced.
#   rolloutStrategy:
#     rollingUpdate:
#       deletePolicy: Random
#       maxSurge: 0
#       maxUnavailable: 1
#     type: RollingUpdate
#   # The group's own canary, windows or maximum age, over those of the top-level `rollout`.
#   rollout:
#   # Replaces machines whose Node stays unhealthy.
#   healthCheck:
#     enabled: true
#     spec:
#       maxUnhealthy: "100%"
#       nodeStartupTimeout: "30m0s"
#       unhealthyConditions:
#       - status: Unknown
#         timeout: "5m0s"
#         type: Ready
#       - status: "False"
#         timeout: "5m0s"
#         type: Ready

# # The groups: a map by name, or a list of entries with `name`. Overlays need the map, as a later list replaces
# # all groups.
# nodeGroups:

# # The cluster itself.
# cluster:
#   enabled: false
