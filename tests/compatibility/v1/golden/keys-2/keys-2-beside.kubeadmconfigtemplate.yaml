apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "1ece5cf0cd97b1a364755c825bfabac20043093667ab544a7e6862e923fe7f12"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: beside
    cluster.x-k8s.io/cluster-name: keys-2
    virt.dev/release: keys-2
  name: keys-2-beside-1ece5cf0
  namespace: keys-2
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
      - contentFrom:
          secret:
            key: auth.toml
            name: existing-registry
        owner: root:root
        path: /etc/containerd/conf.d/auth.toml
        permissions: "0600"
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=beside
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
