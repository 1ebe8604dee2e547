apiVersion: v1
data:
  join-configuration: "{}"
  user-data: |
    #cloud-config
    runcmd:
    - "update-ca-certificates"
    - "if grep -qs 'io.containerd.*registry]' /etc/containerd/config.toml; then\n  sed -i '/io.containerd.*registry]/,/config_path/ s|config_path = \"\"|config_path = \"/etc/containerd/certs.d\"|' /etc/containerd/config.toml\nelse\n  printf '\\n[plugins.\"io.containerd.grpc.v1.cri\".registry]\\n  config_path = \"/etc/containerd/certs.d\"\\n' >> /etc/containerd/config.toml\nfi\n"
    - "if containerd --version | grep -Eq ' v?1[.]'; then\n  chmod 600 /etc/containerd/config.toml\n  sed '/^version/d' /etc/containerd/conf.d/auth.toml >> /etc/containerd/config.toml && rm /etc/containerd/conf.d/auth.toml\nfi\n"
    - "systemctl restart containerd"
    - "kubeadm join --config /run/kubeadm/join.yaml"
    write_files:
    - {"content":"corp-certificate\n","owner":"root:root","path":"/usr/local/share/ca-certificates/corp.crt","permissions":"0644"}
    - {"content":"server = \"https://registry-1.docker.io\"\n\n[host.\"https://mirror.example.org/v2/docker\"]\n  capabilities = [\"pull\",\"resolve\"]\n  skip_verify = false\n  override_path = true\n","owner":"root:root","path":"/etc/containerd/certs.d/docker.io/hosts.toml","permissions":"0644"}
    - {"contentFrom":{"secret":{"key":"auth.toml","name":"existing-registry"}},"owner":"root:root","path":"/etc/containerd/conf.d/auth.toml","permissions":"0600"}
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=simulated\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "7a0ac8828a6df9361d16eb44c371ea9c534de68303c12b8254287cc608bcb7bd"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: simulated
    virt.dev/group: keys-2-simulated
    virt.dev/release: keys-2
  name: keys-2-simulated-7a0ac882
  namespace: keys-2
