# Facts that both engines look up. Those that reach a checksum are a stored format.

patterns:
  groupName: ^[a-z]([a-z0-9-]*[a-z0-9])?$
  version: ^(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)([-+][0-9A-Za-z.+-]+)?$
  ipv4: ^((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\.){3}(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])$
  # Cluster API copies these labels from a Machine to its Node.
  syncedLabel: ^(node-role\.kubernetes\.io|([^/]*\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))(/|$)
  # The kubelet refuses to start with a Kubernetes label, unless it is one of its own.
  kubernetesLabel: ^([^/]*\.)?(kubernetes|k8s)\.io/
  kubeletLabel: "^(([^/]*\\.)?(kubelet|node)\\.kubernetes\\.io/.*|kubernetes\\.io/(arch|hostname|os)\
    |beta\\.kubernetes\\.io/(arch|instance-type|os)|(topology|failure-domain\\.beta)\\.kubernetes\\.io/(region|zone))$"
  # An entry of the kubelet's node-labels, and one of its register-with-taints.
  flagLabel: "^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?\
    [A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?(=([A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)?)?$"
  flagTaint: "^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?\
    [A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?(=([A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)?)?\
    :(NoSchedule|PreferNoSchedule|NoExecute)$"
  # What Jinja or a shell fills in on the machine, and the files of kubeadm that a command may edit there.
  placeholder: (?s)\{%.*%\}|\{\{.*?\}\}|\$\(.*?\)
  kubeadmFile: /run/kubeadm|kubeadm[a-z-]*\.ya?ml

# The grammar of machineImage. An action is a source and its piped calls, and text is ASCII with no quote or backslash.
image:
  action: (?s)\{\{.*?(?:\}\}|$)
  grammar: "^\\{\\{ *(\\.Release\\.Name(space)?|\\.Values(\\.[A-Za-z_][A-Za-z0-9_-]*)+)\
    ( *\\| *(lower|upper|trim|toString|trunc +[0-9]{1,3}|(default|trimPrefix|trimSuffix|replace +\"[ !#-\\[\\]-~]*\")\
    \ +\"[ !#-\\[\\]-~]*\"))* *\\}\\}$"
  token: '"[^"]*"|[|]|[^ |{}"]+'
  plainText: ^[ -~]+$
  longest: 2048

selectors:
  tagFields: [notTags, notTagsAny, tags, tagsAny]
  olderSpellings: {gatewayIP: gateway_ip, ipv6RAMode: ipv6RaMode, projectID: projectId}

# Fields of kubeadmConfigSpec's lists that Ignition has no means for, unless they have this one value.
notWithIgnition:
  - {list: [files], field: encoding, unless: base64}
  - {list: [users], field: inactive}
  - {list: [diskSetup, partitions], field: tableType, unless: gpt}
  - {list: [diskSetup, filesystems], field: partition}
  - {list: [diskSetup, filesystems], field: replaceFS}

# What v1alpha6 puts in a port's binding profile for each of v1beta1's flags.
bindingProfiles:
  ovsHWOffload: {capabilities: '["switchdev"]'}
  trustedVF: {trusted: "true"}

mirrorDefaults:
  capabilities: [pull, resolve]
  skipVerify: false
  overridePath: true
upstreams:
  _default: ""
  docker.io: https://registry-1.docker.io

# Against pruning by Helm, Argo CD and Flux.
keptAnnotations:
  helm.sh/resource-policy: keep
  argocd.argoproj.io/sync-options: Prune=false,Delete=false
  kustomize.toolkit.fluxcd.io/prune: disabled
# An old template or VNode is expected, and must not leave an Argo CD application out of sync.
supersededAnnotations:
  argocd.argoproj.io/compare-options: IgnoreExtraneous

capacityAnnotations:
  cpu: capacity.cluster-autoscaler.kubernetes.io/cpu
  memory: capacity.cluster-autoscaler.kubernetes.io/memory
  ephemeralDisk: capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk
  maxPods: capacity.cluster-autoscaler.kubernetes.io/maxPods
  gpuCount: capacity.cluster-autoscaler.kubernetes.io/gpu-count
  gpuType: capacity.cluster-autoscaler.kubernetes.io/gpu-type
  labels: capacity.cluster-autoscaler.kubernetes.io/labels
  taints: capacity.cluster-autoscaler.kubernetes.io/taints

vnodes:
  mostInGroup: 5000
  mostInRelease: 50000
  rootDisk: {name: root, sizeGiB: 20}
  diskSizeGiB: 10
  platform: {firmware: bios, chipset: i440fx}  # what a VNode's spec leaves unsaid
  bus: virtio
  model: virtio
  pageMebibytes: {2Mi: 2, 1Gi: 1024}
  resourceNames: {cpu: cpu, memory: memory, ephemeralDisk: ephemeral-storage, maxPods: pods}

quantityUnits:
  {"": 1, m: 0.001, k: 1000, M: 1000000, G: 1000000000, T: 1000000000000, P: 1000000000000000,
   Ki: 1024, Mi: 1048576, Gi: 1073741824, Ti: 1099511627776, Pi: 1125899906842624}

# Labels that Cluster API syncs, so that stating a card or a role replaces no machine.
gpuLabel: node.cluster.x-k8s.io/gpu
roleLabels: {infra: node-role.kubernetes.io/virt-infra, workloads: node-role.kubernetes.io/virt-workloads}

# HCO's defaults, to check a duration against one that is unset.
hcoCertificates:
  ca: {duration: 48h, renewBefore: 24h}
  server: {duration: 24h, renewBefore: 12h}

# cloud-init's names for the fields of kubeadmConfigSpec, where they differ.
cloudInitNames:
  extraOpts: extra_opts
  homeDir: homedir
  lockPassword: lock_passwd
  primaryGroup: primary_group
  replaceFS: replace_fs
  sshAuthorizedKeys: ssh_authorized_keys
  tableType: table_type
