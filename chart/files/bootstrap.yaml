# What we add to a machine's bootstrap data. No checksum covers this text, so a fix replaces no worker. But a control plane
# holds it inline, and is replaced when it changes: before a fix, copy the old text to control-plane.yaml for that.
file:
  owner: root:root
  permissions: "0644"

mirrors:
  path: /etc/containerd/certs.d/%s/hosts.toml
  host: |
    [host.%s]
      capabilities = %s
      skip_verify = %s
      override_path = %s
  # containerd 1.x reads hosts.toml only when its configuration names the directory.
  enable: |
    if grep -qs 'io.containerd.*registry]' /etc/containerd/config.toml; then
      sed -i '/io.containerd.*registry]/,/config_path/ s|config_path = ""|config_path = "/etc/containerd/certs.d"|' /etc/containerd/config.toml
    else
      printf '\n[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = "/etc/containerd/certs.d"\n' >> /etc/containerd/config.toml
    fi

auth:
  path: /etc/containerd/conf.d/auth.toml
  permissions: "0600"
  key: auth.toml
  # containerd looks a login up by the host that it talks to, which for Docker Hub is none of its names.
  hubNames: [docker.io, index.docker.io]
  hubHost: registry-1.docker.io
  # In containerd 1.x an imported file replaces all of a plugin's settings, so there the logins join the main file.
  enable: |
    if containerd --version | grep -Eq ' v?1[.]'; then
      chmod 600 /etc/containerd/config.toml
      sed '/^version/d' /etc/containerd/conf.d/auth.toml >> /etc/containerd/config.toml && rm /etc/containerd/conf.d/auth.toml
    fi
  header: |
    version = 2
  entry: |

    [plugins."io.containerd.grpc.v1.cri".registry.configs.%s.auth]
      username = %s
      password = %s

updateCAs: update-ca-certificates
restartContainerd: systemctl restart containerd
installPackages: apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y %s

distros:
  ubuntu:
    # cloud-init reads this name as the image's own user, who so keeps the OpenStack key pair and sudo.
    defaultUser: default
    caPath: /usr/local/share/ca-certificates/%s.crt
    files: []
    commands: []
  flatcar:
    defaultUser: core
    caPath: /etc/ssl/certs/%s.pem
    # Ignition has no templates: the host name comes from the metadata service, just before kubeadm runs.
    nodeName: ${COREOS_OPENSTACK_HOSTNAME}
    files:
      - path: /etc/systemd/system/kubeadm.service.d/10-flatcar.conf
        content: |
          [Unit]
          Wants=coreos-metadata-sshkeys@core.service
          Requires=coreos-metadata.service containerd.service
          After=coreos-metadata.service containerd.service

          [Service]
          EnvironmentFile=/run/metadata/flatcar
    commands:
      - export COREOS_OPENSTACK_HOSTNAME="${COREOS_OPENSTACK_HOSTNAME%%.*}"
      - envsubst < /etc/kubeadm.yml > /etc/kubeadm.yml.new && mv /etc/kubeadm.yml.new /etc/kubeadm.yml

# For VNodes. The kubelet reads this file whoever runs kubeadm, so labels and taints also hold for a join by hand.
kubeletFlags:
  path: /etc/default/kubelet
  content: |
    KUBELET_EXTRA_ARGS=%s
# The join configuration is written when the machine is created, as only then is there a token.
join: kubeadm join --config /run/kubeadm/join.yaml
