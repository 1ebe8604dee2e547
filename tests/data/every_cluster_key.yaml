# Sets every key of a whole cluster, as every_key.yaml does for the groups. The frozen control planes come from these.
cluster: {enabled: true}
kubernetesVersion: 1.34.3
machineImage: ubuntu-{{ .Values.kubernetesVersion }}
machineMetadata: {owner: platform}
cloudCredentialsSecretName: cloud
additionalPackages: [nfs-common]
trustedCAs: {corp: corp-certificate}
registryMirrors: {docker.io: [https://mirror.example.org/v2/docker]}
registryAuthSecretName: logins

clusterAnnotations: {example.org/owner: platform}
kubeNetwork:
  pods: {cidrBlocks: [10.64.0.0/16, "fd00:1::/56"]}
  services: {cidrBlocks: [10.96.0.0/16, "fd00:2::/112"]}
  serviceDomain: prod.local
  apiServerPort: 7443
clusterNetworking:
  externalNetworkId: 0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
  internalNetwork: {nodeCidr: 192.168.0.0/22, dnsNameservers: [192.0.2.53]}
  allowAllInClusterTraffic: false
  controlPlaneNodesSecurityGroupRules:
    - {name: metrics, direction: ingress, protocol: tcp, portRangeMin: 2381, portRangeMax: 2391, remoteManagedGroups: [worker]}
  workerNodesSecurityGroupRules:
    - {name: web, description: from the office, direction: ingress, etherType: IPv4, remoteIPPrefix: 192.0.2.0/24}
    - {name: peers, direction: ingress, remoteGroupID: 1f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51}
apiServer:
  enableLoadBalancer: true
  loadBalancerProvider: ovn
  allowedCIDRs: [192.0.2.0/24]
  associateFloatingIP: true
  floatingIP: 198.51.100.1
  fixedIP: 192.168.0.5
  port: 443
  logLevel: 3
  admissionConfiguration:
    PodSecurity:
      apiVersion: pod-security.admission.config.k8s.io/v1
      kind: PodSecurityConfiguration
      defaults: {enforce: baseline}
etcd:
  dataDir: /srv/etcd
  extraArgs: {snapshot-count: 5000}
  blockDevice: {size: 20, volumeType: fast, availabilityZone: volumes-1}
  encryption: {enabled: true, resources: [secrets, configmaps], provider: aescbc}
oidc:
  issuerUrl: https://login.example.org
  clientId: kubernetes
  usernameClaim: email
  usernamePrefix: "corp:"
  groupsClaim: roles
  groupsPrefix: "corp:"
  signingAlgs: ES256
authWebhook: azimuth-authorization-webhook
azimuthAuthorizationWebhook:
  server: https://127.0.0.1:1/authorize
  tls: {enabled: true, cert: webhook-certificate}
  webhookVersion: v1
  timeout: 5s
  failurePolicy: NoOpinion
  filteredNamespaces: [guarded]
  extraPreFilters: ["request.user != 'system:admin1'"]
  additionalAuthorizers: [{type: Node, name: node}, {type: RBAC, name: rbac}]
autoscaler:
  enabled: true
  image: {repository: registry.example.org/autoscaler, tag: v1.34.2, pullPolicy: Always}
  imagePullSecrets: [{name: pull}]
  extraArgs: {scan-interval: 30s}
  podSecurityContext: {runAsUser: 1002}
  securityContext: {runAsGroup: 1002}
  resources: {limits: {memory: 512Mi}}
  nodeSelector: {role: management}
  tolerations: [{key: dedicated, operator: Exists}]
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]

controlPlane:
  machineCount: 5
  machineFlavor: m1.medium
  machineSSHKeyName: admins
  sshAuthorizedKeys: [ssh-ed25519 AAAA1 admin]
  machineMetadata: {role: control-plane}
  serverGroupId: 2f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
  machineRootVolume: {diskSize: 40}
  additionalBlockDevices: {logs: {size: 10}}
  machineNetworking: {ports: [{network: {name: storage}}]}
  machineSpec: {tags: [control]}
  nodeLabels: {example.org/tier: control, node-role.kubernetes.io/infra: first}
  rebuild: first
  omitFailureDomain: false
  failureDomains: [zone-1]
  nodeDrainTimeout: 6m
  nodeVolumeDetachTimeout: 7m
  nodeDeletionTimeout: 8m
  rolloutStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}
  remediationStrategy: {maxRetry: 2, retryPeriod: 15m, minHealthyPeriod: 2h}
  certificatesExpiryDays: 30
  healthCheck: {enabled: true, spec: {maxUnhealthy: 2, nodeStartupTimeout: 20m}}
  kubeadmDefaults: true
  kubeadmConfigSpec:
    files: [{path: /etc/kubernetes/audit/policy.yaml, content: "kind: Policy"}]
    bootCommands: [echo boot]
    preKubeadmCommands: [echo before]
    postKubeadmCommands: [echo after]
    users: [{name: operator, lockPassword: true}]
    diskSetup: {filesystems: [{device: /dev/vdc, filesystem: xfs, label: logs}]}
    mounts: [[LABEL=logs, /var/log/pods]]
    ntp: {servers: [time.example.org]}
    verbosity: 4
    clusterConfiguration:
      apiServer:
        extraArgs: {audit-log-maxage: 30}
        extraVolumes: [{name: audit, hostPath: /etc/kubernetes/audit, mountPath: /etc/kubernetes/audit, pathType: Directory, readOnly: true}]
        extraEnvs: [{name: GOGC, value: "50"}]
        certSANs: [api.example.org]
        timeoutForControlPlane: 10m
      controllerManager:
        extraArgs: {terminated-pod-gc-threshold: 100}
        extraVolumes: [{name: scratch, hostPath: /srv/scratch, mountPath: /scratch}]
        extraEnvs: [{name: GOGC, value: "60"}]
      scheduler:
        extraArgs: {profiling: false}
        extraVolumes: [{name: scratch, hostPath: /srv/scratch, mountPath: /scratch}]
        extraEnvs: [{name: GOGC, value: "70"}]
      etcd:
        local:
          extraArgs: {log-level: warn}
          extraEnvs: [{name: GOGC, value: "80"}]
          imageRepository: registry.example.org/etcd
          imageTag: 3.6.4-0
          serverCertSANs: [etcd.example.org]
          peerCertSANs: [peers.example.org]
      dns: {imageRepository: registry.example.org/coredns, imageTag: v1.12.1}
      imageRepository: registry.example.org
      featureGates: {RootlessControlPlane: false}
      controlPlaneEndpoint: api.example.org:443
      certificatesDir: /etc/kubernetes/pki
      certificateValidityPeriodDays: 200
      caCertificateValidityPeriodDays: 2000
      encryptionAlgorithm: RSA-3072
    initConfiguration:
      nodeRegistration: {kubeletExtraArgs: {max-pods: 50}, taints: [{key: first, effect: NoSchedule}]}
      localAPIEndpoint: {advertiseAddress: 192.168.0.10, bindPort: 7443}
      skipPhases: [addon/kube-proxy]
      patches: {directory: /etc/kubernetes/patches}
    joinConfiguration:
      nodeRegistration: {kubeletExtraArgs: {max-pods: 60}, taints: []}
      controlPlane: {localAPIEndpoint: {bindPort: 7443}}
      caCertPath: /etc/kubernetes/pki/ca.crt
      skipPhases: [preflight]
      patches: {directory: /etc/kubernetes/patches}
    kubeProxyConfiguration: {mode: nftables}

nodeGroupDefaults: {machineCount: 1}
nodeGroups:
  web: {machineFlavor: m1.large}
---
# Flatcar on a network that exists, with no load balancer.
cluster: {enabled: true}
kubernetesVersion: 1.34.2
machineImage: flatcar
cloudCredentialsSecretName: cloud
osDistro: flatcar
trustedCAs: {corp: corp-certificate}
clusterNetworking:
  disableExternalNetwork: true
  manageSecurityGroups: false
  internalNetwork: {networkFilter: {name: tenant}, subnetFilter: {id: 3f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51}}
apiServer: {enableLoadBalancer: false, associateFloatingIP: false}
controlPlaneEndpoint: {host: api.example.org, port: 6443}
authWebhook: k8s-keystone-auth
etcd:
  blockDevice: {size: 10, type: Local}
controlPlane:
  kubernetesVersion: 1.34.3
  machineFlavor: m1.medium
  machineImageId: 4f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51
  sshAuthorizedKeys: [ssh-ed25519 AAAA1 admin]
  kubeadmConfigSpec:
    format: ignition
    ignition: {containerLinuxConfig: {additionalConfig: "passwd: {}"}}
    clusterConfiguration: {etcd: {local: {dataDir: /var/lib/members}}}
nodeGroupDefaults: {machineCount: 1}
nodeGroups:
  web: {machineFlavor: m1.large}
---
# An external etcd, and a template that another tool has made.
cluster: {enabled: true}
kubernetesVersion: 1.34.3
cloudCredentialsSecretName: cloud
clusterNetworking: {dnsNameservers: [192.0.2.53]}
controlPlane:
  machineCount: 2
  machineFlavor: m1.medium
  machineImage: ubuntu
  machineConfigDrive: true
  pinnedNames:
    machineTemplate: {name: theirs, checksum: "80477606945751050c8a9844ad8504af8d4f7bfa751602e49d5fd94f8b8bd5a8"}
  kubeadmConfigSpec:
    clusterConfiguration:
      etcd:
        external: {endpoints: ["https://etcd.example.org:2379"], caFile: /pki/ca.crt, certFile: /pki/client.crt, keyFile: /pki/client.key}
nodeGroupDefaults: {machineCount: 1, machineImage: ubuntu}
nodeGroups:
  web: {machineFlavor: m1.large}
---
# What a change of each key does to the control plane, written apart from the schema and the code in order to test both.
# The longest matching key decides. This has to be the last document.
replaces: >-
  additionalPackages cloudCredentialsSecretName kubernetesVersion machineImage machineMetadata osDistro
  registryAuthSecretName registryMirrors trustedCAs apiServer.admissionConfiguration apiServer.logLevel authWebhook
  azimuthAuthorizationWebhook etcd oidc controlPlane
in place: >-
  autoscaler cluster clusterAnnotations kubeNetwork apiServer.allowedCIDRs clusterNetworking.allowAllInClusterTraffic
  clusterNetworking.controlPlaneNodesSecurityGroupRules clusterNetworking.workerNodesSecurityGroupRules
  clusterNetworking.dnsNameservers clusterNetworking.internalNetwork.dnsNameservers clusterNetworking.manageSecurityGroups
  controlPlane.certificatesExpiryDays controlPlane.failureDomains controlPlane.healthCheck controlPlane.machineCount
  controlPlane.nodeDeletionTimeout controlPlane.nodeDrainTimeout controlPlane.nodeVolumeDetachTimeout
  controlPlane.omitFailureDomain controlPlane.remediationStrategy controlPlane.rolloutStrategy
  controlPlane.nodeLabels.node-role\.kubernetes\.io/infra controlPlane.kubeadmConfigSpec.clusterConfiguration.dns
  controlPlane.kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane
refused: >-
  apiServer clusterNetworking controlPlaneEndpoint
  controlPlane.kubeadmConfigSpec.clusterConfiguration.caCertificateValidityPeriodDays
  controlPlane.kubeadmConfigSpec.clusterConfiguration.certificatesDir
  controlPlane.kubeadmConfigSpec.clusterConfiguration.controlPlaneEndpoint
