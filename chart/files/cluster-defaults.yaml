# Generated from values.schema.json by `make generate`.
# They apply with cluster.enabled.
kubeNetwork:
  pods:
    cidrBlocks: [172.16.0.0/13]
  services:
    cidrBlocks: [172.24.0.0/13]
  serviceDomain: cluster.local
clusterNetworking:
  disableExternalNetwork: false
  internalNetwork: {nodeCidr: 192.168.3.0/24}
  manageSecurityGroups: true
  allowAllInClusterTraffic: true
apiServer: {enableLoadBalancer: true, associateFloatingIP: true, port: 6443, logLevel: 2}
etcd:
  dataDir: /var/lib/etcd
  extraArgs: {heartbeat-interval: '500', election-timeout: '5000', quota-backend-bytes: '4294967296', listen-metrics-urls: 'http://0.0.0.0:2381'}
  encryption:
    enabled: false
    resources: [secrets]
    provider: secretbox
oidc: {usernameClaim: sub, usernamePrefix: 'oidc:', groupsClaim: groups, groupsPrefix: 'oidc:', signingAlgs: RS256}
authWebhook: none
azimuthAuthorizationWebhook:
  tls: {enabled: true}
  webhookVersion: v1
  timeout: 10s
  failurePolicy: Deny
  filteredNamespaces: [kube-system, openstack-system]
  additionalAuthorizers:
  - {type: Node, name: node}
  - {type: RBAC, name: rbac}
autoscaler:
  enabled: true
  image: {repository: registry.k8s.io/autoscaling/cluster-autoscaler, tag: v1.30.4, pullPolicy: IfNotPresent}
  extraArgs: {logtostderr: true, stderrthreshold: info, v: 4, cordon-node-before-terminating: 'true', expander: 'least-waste,random',
    skip-nodes-with-system-pods: 'true', skip-nodes-with-local-storage: 'false', skip-nodes-with-custom-controller-pods: 'false'}
  podSecurityContext: {runAsNonRoot: true, runAsUser: 1001}
  securityContext:
    allowPrivilegeEscalation: false
    capabilities:
      drop: [ALL]
    readOnlyRootFilesystem: true
controlPlane:
  machineCount: 3
  machineConfigDrive: false
  omitFailureDomain: true
  nodeDrainTimeout: 5m0s
  nodeVolumeDetachTimeout: 5m0s
  nodeDeletionTimeout: 5m0s
  rolloutStrategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1}
  remediationStrategy: {maxRetry: 3, retryPeriod: 20m0s, minHealthyPeriod: 1h0m0s}
  healthCheck:
    spec:
      maxUnhealthy: 1
      nodeStartupTimeout: 30m0s
      unhealthyConditions:
      - {type: Ready, status: Unknown, timeout: 5m0s}
      - {type: Ready, status: 'False', timeout: 5m0s}
    enabled: true
  kubeadmDefaults: true
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs: {cloud-provider: external, bind-address: 0.0.0.0}
      scheduler:
        extraArgs: {bind-address: 0.0.0.0}
    initConfiguration:
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs: {cloud-provider: external}
    joinConfiguration:
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs: {cloud-provider: external}
    kubeProxyConfiguration: {metricsBindAddress: '0.0.0.0:10249'}
