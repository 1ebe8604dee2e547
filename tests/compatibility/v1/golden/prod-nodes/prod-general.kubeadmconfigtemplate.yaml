apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "201f620eed0ffb9bf618b53752e9528e7394aaf86047189eb2eede966545ead8"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: prod
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: general
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-general-201f620e
  namespace: clusters
spec:
  template:
    spec:
      files:
      - content: |
          server = "https://registry-1.docker.io"

          [host."https://mirror.example.org/v2/docker.io"]
            capabilities = ["pull","resolve"]
            skip_verify = false
            override_path = true
        owner: root:root
        path: /etc/containerd/certs.d/docker.io/hosts.toml
        permissions: "0644"
      - contentFrom:
          secret:
            key: auth.toml
            name: prod-registry
        owner: root:root
        path: /etc/containerd/conf.d/auth.toml
        permissions: "0600"
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=general
          - name: system-reserved
            value: cpu=500m,memory=1Gi
          name: "{{ local_hostname }}"
      preKubeadmCommands:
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
