apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: control-plane
    capi.stackhpc.com/node-group: control-plane
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-control-plane
  namespace: clusters
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: oidc-client-id
          value: kubernetes
        - name: oidc-groups-claim
          value: groups
        - name: oidc-groups-prefix
          value: "oidc:"
        - name: oidc-issuer-url
          value: https://login.example.org
        - name: oidc-signing-algs
          value: RS256
        - name: oidc-username-claim
          value: sub
        - name: oidc-username-prefix
          value: "oidc:"
        - name: v
          value: "2"
      controllerManager:
        extraArgs:
        - name: bind-address
          value: "0.0.0.0"
        - name: cloud-provider
          value: external
      etcd:
        local:
          dataDir: /var/lib/etcd
          extraArgs:
          - name: election-timeout
            value: "5000"
          - name: heartbeat-interval
            value: "500"
          - name: listen-metrics-urls
            value: http://0.0.0.0:2381
          - name: quota-backend-bytes
            value: "4294967296"
      scheduler:
        extraArgs:
        - name: bind-address
          value: "0.0.0.0"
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
        - name: cloud-provider
          value: external
        name: "{{ local_hostname }}"
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: cloud-provider
          value: external
        name: "{{ local_hostname }}"
    preKubeadmCommands:
    - "cat /run/kubeadm/kube-proxy-configuration.yaml >> /run/kubeadm/kubeadm.yaml"
  machineTemplate:
    metadata:
      labels:
        capi.stackhpc.com/cluster: edge
        capi.stackhpc.com/component: control-plane
        capi.stackhpc.com/node-group: control-plane
        cluster.x-k8s.io/cluster-name: edge
    spec:
      deletion:
        nodeDeletionTimeoutSeconds: 300
        nodeDrainTimeoutSeconds: 300
        nodeVolumeDetachTimeoutSeconds: 300
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: edge-control-plane-793c56d8
  remediation:
    maxRetry: 3
    minHealthyPeriodSeconds: 3600
    retryPeriodSeconds: 1200
  replicas: 3
  rollout:
    before:
      certificatesExpiryDays: 30
    strategy:
      rollingUpdate:
        maxSurge: 1
      type: RollingUpdate
  version: v1.34.3
