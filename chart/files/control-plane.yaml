# What we add to a control plane's kubeadmConfigSpec, besides bootstrap.yaml. A stored format: Cluster API compares this
# text, so any change to it replaces users' control planes. Put a fix behind a new key.

# The defaults that controlPlane.kubeadmDefaults switches off.
kubeadmDefaults: [[controlPlane, kubeadmConfigSpec], [etcd, dataDir], [etcd, extraArgs], [apiServer, logLevel]]

# Where a spec has flags, which are a map in v1beta1 and a list in v1beta2.
flags:
  - [clusterConfiguration, apiServer, extraArgs]
  - [clusterConfiguration, controllerManager, extraArgs]
  - [clusterConfiguration, scheduler, extraArgs]
  - [clusterConfiguration, etcd, local, extraArgs]
  - [initConfiguration, nodeRegistration, kubeletExtraArgs]
  - [joinConfiguration, nodeRegistration, kubeletExtraArgs]

oidcFlags:
  issuerUrl: oidc-issuer-url
  clientId: oidc-client-id
  usernameClaim: oidc-username-claim
  usernamePrefix: oidc-username-prefix
  groupsClaim: oidc-groups-claim
  groupsPrefix: oidc-groups-prefix
  signingAlgs: oidc-signing-algs

etcdDisk:
  filesystem: {device: /dev/disk/openstack/by-tag/etcd, filesystem: ext4, label: etcd_disk}
  # Ignition looks the device up by its bare label.
  sources: {cloud-config: LABEL=etcd_disk, ignition: etcd_disk}

# Each of these has its files in a folder that the API server mounts, and tells it of one of them with a flag.
encryption:
  volume: {name: encryption, hostPath: /etc/kubernetes/enc, mountPath: /etc/kubernetes/enc, readOnly: true, pathType: Directory}
  flag: encryption-provider-config
  path: /etc/kubernetes/enc/enc.yaml
  header: {apiVersion: apiserver.config.k8s.io/v1, kind: EncryptionConfiguration}
  providers: [secretbox, aescbc, aesgcm]
  # The key goes from its Secret straight to the machine, so that no object of ours holds it.
  keys: [{name: key1, secret: "@KEY@"}]
  keyPath: /etc/kubernetes/enc/key
  command: sed -i "s|@KEY@|$(tr -d '\n' < /etc/kubernetes/enc/key | base64 -w0)|g" /etc/kubernetes/enc/enc.yaml
admission:
  volume: {name: admission-configuration, hostPath: /etc/kubernetes/admission, mountPath: /etc/kubernetes/admission, readOnly: true, pathType: Directory}
  flag: admission-control-config-file
  path: /etc/kubernetes/admission/configuration.yaml
  header: {apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration}
keystone:
  volume: &webhooks {name: webhooks, hostPath: /etc/kubernetes/webhooks, mountPath: /etc/kubernetes/webhooks, readOnly: true, pathType: Directory}
  flag: authentication-token-webhook-config-file
  path: /etc/kubernetes/webhooks/keystone_webhook_config.yaml
  cluster: {server: "https://127.0.0.1:8443/webhook", insecure-skip-tls-verify: true}
  # kubeadm expects a request to be forbidden, and gets an error while the webhook is down. So it is switched on afterwards.
  command: >-
    sed -E 's|^( *- )(--authorization-mode=.*)|\1\2,Webhook\n\1--authorization-webhook-config-file=/etc/kubernetes/webhooks/keystone_webhook_config.yaml|'
    /etc/kubernetes/manifests/kube-apiserver.yaml > /etc/kubernetes/kube-apiserver.new &&
    chmod 600 /etc/kubernetes/kube-apiserver.new &&
    mv /etc/kubernetes/kube-apiserver.new /etc/kubernetes/manifests/kube-apiserver.yaml
azimuth:
  volume: *webhooks
  flag: authorization-config
  path: /etc/kubernetes/webhooks/authorization_config.yaml
  kubeconfigPath: /etc/kubernetes/webhooks/azimuth_authorization_webhook_config.yaml
  caPath: /etc/kubernetes/webhooks/ca.pem
  # A request for the whole cluster has no namespace, or an empty one.
  condition: has(request.resourceAttributes) && (!has(request.resourceAttributes.namespace) || request.resourceAttributes.namespace in %s)

# A webhook's kubeconfig, but for its clusters.
kubeconfig:
  apiVersion: v1
  kind: Config
  users: [{name: api-server}]
  contexts: [{name: webhook, context: {cluster: webhook, user: api-server}}]
  current-context: webhook

# kubeadm reads this as one more document of its own configuration. Ignition cannot write to /run.
kubeProxy:
  header: {apiVersion: kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration}
  cloud-config:
    path: /run/kubeadm/kube-proxy-configuration.yaml
    command: cat /run/kubeadm/kube-proxy-configuration.yaml >> /run/kubeadm/kubeadm.yaml
  ignition:
    path: /etc/kube-proxy-configuration.yaml
    command: cat /etc/kube-proxy-configuration.yaml >> /etc/kubeadm.yml
