apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: "2c831528c2920ee8b4d0c51bd97241e0f07e2b8a7c5d05ee179dbfe51dfdb310"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: ignited
    virt.dev/release: keys-0
  name: full-ignited-2c831528
  namespace: keys-0
spec:
  template:
    spec:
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
      - content: |
          server = "https://ghcr.example.org"

          [host."https://mirror.example.org"]
            capabilities = ["pull"]
            skip_verify = true
            override_path = false
        owner: root:root
        path: /etc/containerd/certs.d/ghcr.io/hosts.toml
        permissions: "0644"
      - contentFrom:
          secret:
            key: auth.toml
            name: keys-0-containerd-auth
        owner: root:root
        path: /etc/containerd/conf.d/auth.toml
        permissions: "0600"
      format: ignition
      ignition:
        containerLinuxConfig:
          additionalConfig: "storage: {}"
          strict: true
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            cloud-provider: external
            node-labels: example.org/node-group=ignited
          name: "{{ local_hostname }}"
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
