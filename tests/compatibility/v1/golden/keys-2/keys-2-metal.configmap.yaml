apiVersion: v1
data:
  join-configuration: "{\"nodeRegistration\":{\"kubeletExtraArgs\":{\"max-pods\":\"110\"}}}"
  user-data: |
    ## template: jinja
    #cloud-config
    bootcmd:
    - "echo early"
    disk_setup: {"/dev/vdb":{"layout":true,"table_type":"gpt"}}
    fs_setup:
    - {"device":"/dev/vdb","extra_opts":["-F"],"filesystem":"ext4","label":"data","replace_fs":"ntfs"}
    mounts:
    - ["LABEL=data","/data"]
    ntp: {"enabled":true,"servers":["ntp.example.org"]}
    runcmd:
    - "update-ca-certificates"
    - "if grep -qs 'io.containerd.*registry]' /etc/containerd/config.toml; then\n  sed -i '/io.containerd.*registry]/,/config_path/ s|config_path = \"\"|config_path = \"/etc/containerd/certs.d\"|' /etc/containerd/config.toml\nelse\n  printf '\\n[plugins.\"io.containerd.grpc.v1.cri\".registry]\\n  config_path = \"/etc/containerd/certs.d\"\\n' >> /etc/containerd/config.toml\nfi\n"
    - "if containerd --version | grep -Eq ' v?1[.]'; then\n  chmod 600 /etc/containerd/config.toml\n  sed '/^version/d' /etc/containerd/conf.d/auth.toml >> /etc/containerd/config.toml && rm /etc/containerd/conf.d/auth.toml\nfi\n"
    - "systemctl restart containerd"
    - |2-
      echo {{ local_hostname }}
    - "kubeadm join --config /run/kubeadm/join.yaml --v=2"
    - "echo after"
    ssh_authorized_keys:
    - "ssh-ed25519 AAAA1"
    users:
    - "default"
    - {"homedir":"/home/ops","lock_passwd":false,"name":"ops","primary_group":"ops","ssh_authorized_keys":["ssh-ed25519 AAAA2"]}
    write_files:
    - {"content":"corp-certificate\n","owner":"root:root","path":"/usr/local/share/ca-certificates/corp.crt","permissions":"0644"}
    - {"content":"server = \"https://registry-1.docker.io\"\n\n[host.\"https://mirror.example.org/v2/docker\"]\n  capabilities = [\"pull\",\"resolve\"]\n  skip_verify = false\n  override_path = true\n","owner":"root:root","path":"/etc/containerd/certs.d/docker.io/hosts.toml","permissions":"0644"}
    - {"contentFrom":{"secret":{"key":"auth.toml","name":"existing-registry"}},"owner":"root:root","path":"/etc/containerd/conf.d/auth.toml","permissions":"0600"}
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=metal,team=data --register-with-taints=dedicated=gpu:NoSchedule\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
    - {"append":true,"content":"hello","path":"/etc/motd"}
    - {"contentFrom":{"secret":{"key":"node","name":"tokens"}},"path":"/etc/token"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: d44778d0287a0a693eb34e9b08385656fa9f431fe3101050f98c02f4ce82832c
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    virt.dev/rebuild: first
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: keys-2-metal
    virt.dev/release: keys-2
  name: keys-2-metal-d44778d0
  namespace: keys-2
