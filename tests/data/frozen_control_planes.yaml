# What the samples of tests/rendering/test_clusters.py render. A change replaces users' control planes, so only append.
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        v: "2"
    controllerManager:
      extraArgs:
        bind-address: "0.0.0.0"
        cloud-provider: external
    etcd:
      local:
        dataDir: /var/lib/etcd
        extraArgs:
          election-timeout: "5000"
          heartbeat-interval: "500"
          listen-metrics-urls: http://0.0.0.0:2381
          quota-backend-bytes: "4294967296"
    scheduler:
      extraArgs:
        bind-address: "0.0.0.0"
  files:
  - content: |
      ---
      {"apiVersion":"kubeproxy.config.k8s.io/v1alpha1","kind":"KubeProxyConfiguration","metricsBindAddress":"0.0.0.0:10249"}
    owner: root:root
    path: /run/kubeadm/kube-proxy-configuration.yaml
    permissions: "0600"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        cloud-provider: external
      name: "{{ local_hostname }}"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        cloud-provider: external
      name: "{{ local_hostname }}"
  preKubeadmCommands:
  - "cat /run/kubeadm/kube-proxy-configuration.yaml >> /run/kubeadm/kubeadm.yaml"
machineTemplate: prod-control-plane-bf00ac80
openStackCluster:
  apiServerLoadBalancer:
    enabled: true
  apiServerPort: 6443
  controlPlaneOmitAvailabilityZone: true
  disableAPIServerFloatingIP: false
  identityRef:
    cloudName: openstack
    name: prod-cloud-credentials
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: "192.168.3.0/24"
---
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        authorization-config: /etc/kubernetes/webhooks/authorization_config.yaml
        encryption-provider-config: /etc/kubernetes/enc/enc.yaml
        oidc-client-id: a
        oidc-groups-claim: groups
        oidc-groups-prefix: "oidc:"
        oidc-issuer-url: https://login
        oidc-signing-algs: RS256
        oidc-username-claim: sub
        oidc-username-prefix: "oidc:"
        v: "2"
      extraVolumes:
      - hostPath: /etc/kubernetes/enc
        mountPath: /etc/kubernetes/enc
        name: encryption
        pathType: Directory
        readOnly: true
      - hostPath: /etc/kubernetes/webhooks
        mountPath: /etc/kubernetes/webhooks
        name: webhooks
        pathType: Directory
        readOnly: true
    controllerManager:
      extraArgs:
        bind-address: "0.0.0.0"
        cloud-provider: external
    etcd:
      local:
        dataDir: /var/lib/etcd
        extraArgs:
          election-timeout: "5000"
          heartbeat-interval: "500"
          listen-metrics-urls: http://0.0.0.0:2381
          quota-backend-bytes: "4294967296"
    scheduler:
      extraArgs:
        bind-address: "0.0.0.0"
  diskSetup:
    filesystems:
    - device: /dev/disk/openstack/by-tag/etcd
      filesystem: ext4
      label: etcd_disk
  files:
  - content: |
      {"apiVersion":"apiserver.config.k8s.io/v1","kind":"EncryptionConfiguration","resources":[{"providers":[{"secretbox":{"keys":[{"name":"key1","secret":"@KEY@"}]}},{"aescbc":{"keys":[{"name":"key1","secret":"@KEY@"}]}},{"aesgcm":{"keys":[{"name":"key1","secret":"@KEY@"}]}},{"identity":{}}],"resources":["secrets"]}]}
    owner: root:root
    path: /etc/kubernetes/enc/enc.yaml
    permissions: "0600"
  - contentFrom:
      secret:
        key: key
        name: prod-etcd-key
    owner: root:root
    path: /etc/kubernetes/enc/key
    permissions: "0600"
  - content: |
      {"apiVersion":"apiserver.config.k8s.io/v1beta1","authorizers":[{"name":"webhook","type":"Webhook","webhook":{"connectionInfo":{"kubeConfigFile":"/etc/kubernetes/webhooks/azimuth_authorization_webhook_config.yaml","type":"KubeConfigFile"},"failurePolicy":"Deny","matchConditionSubjectAccessReviewVersion":"v1","matchConditions":[{"expression":"has(request.resourceAttributes) && (!has(request.resourceAttributes.namespace) || request.resourceAttributes.namespace in [\"\",\"kube-system\",\"openstack-system\"])"}],"subjectAccessReviewVersion":"v1","timeout":"10s"}},{"name":"node","type":"Node"},{"name":"rbac","type":"RBAC"}],"kind":"AuthorizationConfiguration"}
    owner: root:root
    path: /etc/kubernetes/webhooks/authorization_config.yaml
    permissions: "0600"
  - content: |
      {"apiVersion":"v1","clusters":[{"cluster":{"insecure-skip-tls-verify":true,"server":"https://webhook"},"name":"webhook"}],"contexts":[{"context":{"cluster":"webhook","user":"api-server"},"name":"webhook"}],"current-context":"webhook","kind":"Config","users":[{"name":"api-server"}]}
    owner: root:root
    path: /etc/kubernetes/webhooks/azimuth_authorization_webhook_config.yaml
    permissions: "0600"
  - content: |
      ---
      {"apiVersion":"kubeproxy.config.k8s.io/v1alpha1","kind":"KubeProxyConfiguration","metricsBindAddress":"0.0.0.0:10249"}
    owner: root:root
    path: /run/kubeadm/kube-proxy-configuration.yaml
    permissions: "0600"
  initConfiguration:
    nodeRegistration:
      ignorePreflightErrors:
      - DirAvailable--var-lib-etcd
      kubeletExtraArgs:
        cloud-provider: external
      name: "{{ local_hostname }}"
  joinConfiguration:
    nodeRegistration:
      ignorePreflightErrors:
      - DirAvailable--var-lib-etcd
      kubeletExtraArgs:
        cloud-provider: external
      name: "{{ local_hostname }}"
  mounts:
  - - LABEL=etcd_disk
    - /var/lib/etcd
  preKubeadmCommands:
  - "sed -i \"s|@KEY@|$(tr -d '\\n' < /etc/kubernetes/enc/key | base64 -w0)|g\" /etc/kubernetes/enc/enc.yaml"
  - "cat /run/kubeadm/kube-proxy-configuration.yaml >> /run/kubeadm/kubeadm.yaml"
machineTemplate: prod-control-plane-fa0f4b2f
openStackCluster:
  apiServerLoadBalancer:
    enabled: true
  apiServerPort: 6443
  controlPlaneOmitAvailabilityZone: true
  disableAPIServerFloatingIP: false
  identityRef:
    cloudName: openstack
    name: prod-cloud-credentials
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: "192.168.3.0/24"
---
kubeadmConfigSpec:
  bootCommands:
  - echo boot
  clusterConfiguration:
    apiServer:
      certSANs:
      - api.example.org
      extraArgs:
        admission-control-config-file: /etc/kubernetes/admission/configuration.yaml
        audit-log-maxage: "30"
        authorization-config: /etc/kubernetes/webhooks/authorization_config.yaml
        encryption-provider-config: /etc/kubernetes/enc/enc.yaml
        oidc-client-id: kubernetes
        oidc-groups-claim: roles
        oidc-groups-prefix: "corp:"
        oidc-issuer-url: https://login.example.org
        oidc-signing-algs: ES256
        oidc-username-claim: email
        oidc-username-prefix: "corp:"
        v: "3"
      extraEnvs:
      - name: GOGC
        value: "50"
      extraVolumes:
      - hostPath: /etc/kubernetes/enc
        mountPath: /etc/kubernetes/enc
        name: encryption
        pathType: Directory
        readOnly: true
      - hostPath: /etc/kubernetes/admission
        mountPath: /etc/kubernetes/admission
        name: admission-configuration
        pathType: Directory
        readOnly: true
      - hostPath: /etc/kubernetes/webhooks
        mountPath: /etc/kubernetes/webhooks
        name: webhooks
        pathType: Directory
        readOnly: true
      - hostPath: /etc/kubernetes/audit
        mountPath: /etc/kubernetes/audit
        name: audit
        pathType: Directory
        readOnly: true
      timeoutForControlPlane: "10m0s"
    caCertificateValidityPeriodDays: 2000
    certificateValidityPeriodDays: 200
    certificatesDir: /etc/kubernetes/pki
    controlPlaneEndpoint: api.example.org:443
    controllerManager:
      extraArgs:
        bind-address: "0.0.0.0"
        cloud-provider: external
        terminated-pod-gc-threshold: "100"
      extraEnvs:
      - name: GOGC
        value: "60"
      extraVolumes:
      - hostPath: /srv/scratch
        mountPath: /scratch
        name: scratch
    dns:
      imageRepository: registry.example.org/coredns
      imageTag: v1.12.1
    encryptionAlgorithm: RSA-3072
    etcd:
      local:
        dataDir: /srv/etcd
        extraArgs:
          election-timeout: "5000"
          heartbeat-interval: "500"
          listen-metrics-urls: http://0.0.0.0:2381
          log-level: warn
          quota-backend-bytes: "4294967296"
          snapshot-count: "5000"
        extraEnvs:
        - name: GOGC
          value: "80"
        imageRepository: registry.example.org/etcd
        imageTag: "3.6.4-0"
        peerCertSANs:
        - peers.example.org
        serverCertSANs:
        - etcd.example.org
    featureGates:
      RootlessControlPlane: false
    imageRepository: registry.example.org
    scheduler:
      extraArgs:
        bind-address: "0.0.0.0"
        profiling: "false"
      extraEnvs:
      - name: GOGC
        value: "70"
      extraVolumes:
      - hostPath: /srv/scratch
        mountPath: /scratch
        name: scratch
  diskSetup:
    filesystems:
    - device: /dev/disk/openstack/by-tag/etcd
      filesystem: ext4
      label: etcd_disk
    - device: /dev/vdc
      filesystem: xfs
      label: logs
  files:
  - content: |
      corp-certificate
    owner: root:root
    path: /usr/local/share/ca-certificates/corp.crt
    permissions: "0644"
  - content: |
      server = "https://registry-1.docker.io"

      [host."https://mirror.example.org/v2/docker"]
        capabilities = ["pull","resolve"]
        skip_verify = false
        override_path = true
    owner: root:root
    path: /etc/containerd/certs.d/docker.io/hosts.toml
    permissions: "0644"
  - contentFrom:
      secret:
        key: auth.toml
        name: logins
    owner: root:root
    path: /etc/containerd/conf.d/auth.toml
    permissions: "0600"
  - content: |
      {"apiVersion":"apiserver.config.k8s.io/v1","kind":"EncryptionConfiguration","resources":[{"providers":[{"aescbc":{"keys":[{"name":"key1","secret":"@KEY@"}]}},{"secretbox":{"keys":[{"name":"key1","secret":"@KEY@"}]}},{"aesgcm":{"keys":[{"name":"key1","secret":"@KEY@"}]}},{"identity":{}}],"resources":["secrets","configmaps"]}]}
    owner: root:root
    path: /etc/kubernetes/enc/enc.yaml
    permissions: "0600"
  - contentFrom:
      secret:
        key: key
        name: prod-etcd-key
    owner: root:root
    path: /etc/kubernetes/enc/key
    permissions: "0600"
  - content: |
      {"apiVersion":"apiserver.config.k8s.io/v1","kind":"AdmissionConfiguration","plugins":[{"configuration":{"apiVersion":"pod-security.admission.config.k8s.io/v1","defaults":{"enforce":"baseline"},"kind":"PodSecurityConfiguration"},"name":"PodSecurity"}]}
    owner: root:root
    path: /etc/kubernetes/admission/configuration.yaml
    permissions: "0600"
  - content: |
      {"apiVersion":"apiserver.config.k8s.io/v1","authorizers":[{"name":"webhook","type":"Webhook","webhook":{"connectionInfo":{"kubeConfigFile":"/etc/kubernetes/webhooks/azimuth_authorization_webhook_config.yaml","type":"KubeConfigFile"},"failurePolicy":"NoOpinion","matchConditionSubjectAccessReviewVersion":"v1","matchConditions":[{"expression":"has(request.resourceAttributes) && (!has(request.resourceAttributes.namespace) || request.resourceAttributes.namespace in [\"\",\"guarded\"])"},{"expression":"request.user != 'system:admin1'"}],"subjectAccessReviewVersion":"v1","timeout":"5s"}},{"name":"node","type":"Node"},{"name":"rbac","type":"RBAC"}],"kind":"AuthorizationConfiguration"}
    owner: root:root
    path: /etc/kubernetes/webhooks/authorization_config.yaml
    permissions: "0600"
  - content: |
      {"apiVersion":"v1","clusters":[{"cluster":{"certificate-authority":"/etc/kubernetes/webhooks/ca.pem","server":"https://127.0.0.1:1/authorize"},"name":"webhook"}],"contexts":[{"context":{"cluster":"webhook","user":"api-server"},"name":"webhook"}],"current-context":"webhook","kind":"Config","users":[{"name":"api-server"}]}
    owner: root:root
    path: /etc/kubernetes/webhooks/azimuth_authorization_webhook_config.yaml
    permissions: "0600"
  - content: |
      webhook-certificate
    owner: root:root
    path: /etc/kubernetes/webhooks/ca.pem
    permissions: "0600"
  - content: |
      ---
      {"apiVersion":"kubeproxy.config.k8s.io/v1alpha1","kind":"KubeProxyConfiguration","metricsBindAddress":"0.0.0.0:10249","mode":"nftables"}
    owner: root:root
    path: /run/kubeadm/kube-proxy-configuration.yaml
    permissions: "0600"
  - content: "kind: Policy"
    path: /etc/kubernetes/audit/policy.yaml
  initConfiguration:
    localAPIEndpoint:
      advertiseAddress: "192.168.0.10"
      bindPort: 7443
    nodeRegistration:
      ignorePreflightErrors:
      - DirAvailable--srv-etcd
      kubeletExtraArgs:
        cloud-provider: external
        max-pods: "50"
        node-labels: example.org/tier=control
      name: "{{ local_hostname }}"
      taints:
      - effect: NoSchedule
        key: first
    patches:
      directory: /etc/kubernetes/patches
    skipPhases:
    - addon/kube-proxy
  joinConfiguration:
    caCertPath: /etc/kubernetes/pki/ca.crt
    controlPlane:
      localAPIEndpoint:
        bindPort: 7443
    nodeRegistration:
      ignorePreflightErrors:
      - DirAvailable--srv-etcd
      kubeletExtraArgs:
        cloud-provider: external
        max-pods: "60"
        node-labels: example.org/tier=control
      name: "{{ local_hostname }}"
      taints: []
    patches:
      directory: /etc/kubernetes/patches
    skipPhases:
    - preflight
  mounts:
  - - LABEL=etcd_disk
    - /srv/etcd
  - - LABEL=logs
    - /var/log/pods
  ntp:
    servers:
    - time.example.org
  postKubeadmCommands:
  - echo after
  preKubeadmCommands:
  - update-ca-certificates
  - |
    if grep -qs 'io.containerd.*registry]' /etc/containerd/config.toml; then
      sed -i '/io.containerd.*registry]/,/config_path/ s|config_path = ""|config_path = "/etc/containerd/certs.d"|' /etc/containerd/config.toml
    else
      printf '\n[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = "/etc/containerd/certs.d"\n' >> /etc/containerd/config.toml
    fi
  - |
    if containerd --version | grep -Eq ' v?1[.]'; then
      chmod 600 /etc/containerd/config.toml
      sed '/^version/d' /etc/containerd/conf.d/auth.toml >> /etc/containerd/config.toml && rm /etc/containerd/conf.d/auth.toml
    fi
  - systemctl restart containerd
  - "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y 'nfs-common'"
  - "sed -i \"s|@KEY@|$(tr -d '\\n' < /etc/kubernetes/enc/key | base64 -w0)|g\" /etc/kubernetes/enc/enc.yaml"
  - "cat /run/kubeadm/kube-proxy-configuration.yaml >> /run/kubeadm/kubeadm.yaml"
  - echo before
  users:
  - name: default
    sshAuthorizedKeys:
    - ssh-ed25519 AAAA1 admin
  - lockPassword: true
    name: operator
  verbosity: 4
machineTemplate: prod-control-plane-444d8c99
openStackCluster:
  apiServerFixedIP: "192.168.0.5"
  apiServerFloatingIP: "198.51.100.1"
  apiServerLoadBalancer:
    allowedCIDRs:
    - "192.0.2.0/24"
    enabled: true
    provider: ovn
  apiServerPort: 443
  controlPlaneAvailabilityZones:
  - zone-1
  disableAPIServerFloatingIP: false
  externalNetwork:
    id: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
  identityRef:
    cloudName: openstack
    name: cloud
  managedSecurityGroups:
    allowAllInClusterTraffic: false
    controlPlaneNodesSecurityGroupRules:
    - direction: ingress
      name: metrics
      portRangeMax: 2391
      portRangeMin: 2381
      protocol: tcp
      remoteManagedGroups:
      - worker
    workerNodesSecurityGroupRules:
    - description: from the office
      direction: ingress
      etherType: IPv4
      name: web
      remoteIPPrefix: "192.0.2.0/24"
    - direction: ingress
      name: peers
      remoteGroupID: "1f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
    - direction: ingress
      etherType: IPv4
      name: node-ports-tcp
      portRangeMax: 32767
      portRangeMin: 30000
      protocol: tcp
      remoteIPPrefix: "0.0.0.0/0"
    - direction: ingress
      etherType: IPv4
      name: node-ports-udp
      portRangeMax: 32767
      portRangeMin: 30000
      protocol: udp
      remoteIPPrefix: "0.0.0.0/0"
  managedSubnets:
  - cidr: "192.168.0.0/22"
    dnsNameservers:
    - "192.0.2.53"
---
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        authentication-token-webhook-config-file: /etc/kubernetes/webhooks/keystone_webhook_config.yaml
        v: "2"
      extraVolumes:
      - hostPath: /etc/kubernetes/webhooks
        mountPath: /etc/kubernetes/webhooks
        name: webhooks
        pathType: Directory
        readOnly: true
    controllerManager:
      extraArgs:
        bind-address: "0.0.0.0"
        cloud-provider: external
    etcd:
      local:
        dataDir: /var/lib/members
        extraArgs:
          election-timeout: "5000"
          heartbeat-interval: "500"
          listen-metrics-urls: http://0.0.0.0:2381
          quota-backend-bytes: "4294967296"
    scheduler:
      extraArgs:
        bind-address: "0.0.0.0"
  diskSetup:
    filesystems:
    - device: /dev/disk/openstack/by-tag/etcd
      filesystem: ext4
      label: etcd_disk
  files:
  - content: |
      corp-certificate
    owner: root:root
    path: /etc/ssl/certs/corp.pem
    permissions: "0644"
  - content: |
      [Unit]
      Wants=coreos-metadata-sshkeys@core.service
      Requires=coreos-metadata.service containerd.service
      After=coreos-metadata.service containerd.service

      [Service]
      EnvironmentFile=/run/metadata/flatcar
    owner: root:root
    path: /etc/systemd/system/kubeadm.service.d/10-flatcar.conf
    permissions: "0644"
  - content: |
      {"apiVersion":"v1","clusters":[{"cluster":{"insecure-skip-tls-verify":true,"server":"https://127.0.0.1:8443/webhook"},"name":"webhook"}],"contexts":[{"context":{"cluster":"webhook","user":"api-server"},"name":"webhook"}],"current-context":"webhook","kind":"Config","users":[{"name":"api-server"}]}
    owner: root:root
    path: /etc/kubernetes/webhooks/keystone_webhook_config.yaml
    permissions: "0600"
  - content: |
      ---
      {"apiVersion":"kubeproxy.config.k8s.io/v1alpha1","kind":"KubeProxyConfiguration","metricsBindAddress":"0.0.0.0:10249"}
    owner: root:root
    path: /etc/kube-proxy-configuration.yaml
    permissions: "0600"
  format: ignition
  ignition:
    containerLinuxConfig:
      additionalConfig: "passwd: {}"
  initConfiguration:
    nodeRegistration:
      ignorePreflightErrors:
      - DirAvailable--var-lib-members
      kubeletExtraArgs:
        cloud-provider: external
      name: "${COREOS_OPENSTACK_HOSTNAME}"
  joinConfiguration:
    nodeRegistration:
      ignorePreflightErrors:
      - DirAvailable--var-lib-members
      kubeletExtraArgs:
        cloud-provider: external
      name: "${COREOS_OPENSTACK_HOSTNAME}"
  mounts:
  - - etcd_disk
    - /var/lib/members
  postKubeadmCommands:
  - "sed -E 's|^( *- )(--authorization-mode=.*)|\\1\\2,Webhook\\n\\1--authorization-webhook-config-file=/etc/kubernetes/webhooks/keystone_webhook_config.yaml|' /etc/kubernetes/manifests/kube-apiserver.yaml > /etc/kubernetes/kube-apiserver.new && chmod 600 /etc/kubernetes/kube-apiserver.new && mv /etc/kubernetes/kube-apiserver.new /etc/kubernetes/manifests/kube-apiserver.yaml"
  preKubeadmCommands:
  - update-ca-certificates
  - systemctl restart containerd
  - "cat /etc/kube-proxy-configuration.yaml >> /etc/kubeadm.yml"
  - "export COREOS_OPENSTACK_HOSTNAME=\"${COREOS_OPENSTACK_HOSTNAME%%.*}\""
  - "envsubst < /etc/kubeadm.yml > /etc/kubeadm.yml.new && mv /etc/kubeadm.yml.new /etc/kubeadm.yml"
  users:
  - name: core
    sshAuthorizedKeys:
    - ssh-ed25519 AAAA1 admin
machineTemplate: prod-control-plane-2978bc1a
openStackCluster:
  apiServerPort: 6443
  controlPlaneEndpoint:
    host: api.example.org
    port: 6443
  controlPlaneOmitAvailabilityZone: true
  disableAPIServerFloatingIP: true
  disableExternalNetwork: true
  identityRef:
    cloudName: openstack
    name: cloud
  network:
    filter:
      name: tenant
  subnets:
  - id: "3f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
---
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        v: "2"
    controllerManager:
      extraArgs:
        bind-address: "0.0.0.0"
        cloud-provider: external
    etcd:
      external:
        caFile: /pki/ca.crt
        certFile: /pki/client.crt
        endpoints:
        - https://etcd.example.org:2379
        keyFile: /pki/client.key
    scheduler:
      extraArgs:
        bind-address: "0.0.0.0"
  files:
  - content: |
      ---
      {"apiVersion":"kubeproxy.config.k8s.io/v1alpha1","kind":"KubeProxyConfiguration","metricsBindAddress":"0.0.0.0:10249"}
    owner: root:root
    path: /run/kubeadm/kube-proxy-configuration.yaml
    permissions: "0600"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        cloud-provider: external
      name: "{{ local_hostname }}"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        cloud-provider: external
      name: "{{ local_hostname }}"
  preKubeadmCommands:
  - "cat /run/kubeadm/kube-proxy-configuration.yaml >> /run/kubeadm/kubeadm.yaml"
machineTemplate: theirs
openStackCluster:
  apiServerLoadBalancer:
    enabled: true
  apiServerPort: 6443
  controlPlaneOmitAvailabilityZone: true
  disableAPIServerFloatingIP: false
  identityRef:
    cloudName: openstack
    name: cloud
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: "192.168.3.0/24"
    dnsNameservers:
    - "192.0.2.53"
