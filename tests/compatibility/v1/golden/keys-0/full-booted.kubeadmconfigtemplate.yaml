apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: "987c3b7dfc27f58b526fb9044941ca5dab78da04bdadef5e2e06363b4997a477"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: booted
    virt.dev/release: keys-0
  name: full-booted-987c3b7d
  namespace: keys-0
spec:
  template:
    spec:
      bootCommands:
      - echo early
      diskSetup:
        filesystems:
        - device: /dev/vdb
          extraOpts:
          - "-F"
          filesystem: ext4
          label: data
          overwrite: true
          partition: auto
          replaceFS: ntfs
        partitions:
        - device: /dev/vdb
          layout: true
          overwrite: true
          tableType: gpt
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
      - append: true
        content: aGk=
        encoding: base64
        owner: root:root
        path: /etc/motd
        permissions: "0644"
      - contentFrom:
          secret:
            key: node
            name: tokens
        path: /etc/token
      joinConfiguration:
        caCertPath: /etc/kubernetes/pki/ca.crt
        discovery:
          bootstrapToken:
            apiServerEndpoint: api.example.org:6443
            caCertHashes:
            - sha256:1
            token: "<redacted>"
            unsafeSkipCAVerification: true
          file:
            kubeConfigPath: /etc/discovery.conf
          timeout: "3m0s"
          tlsBootstrapToken: "<redacted>"
        nodeRegistration:
          criSocket: unix:///run/containerd/containerd.sock
          ignorePreflightErrors:
          - Swap
          imagePullPolicy: Always
          imagePullSerial: false
          kubeletExtraArgs:
            cloud-provider: external
            max-pods: "110"
            node-labels: example.org/node-group=booted,team=data
          name: "{{ ds.meta_data.name }}"
          taints:
          - effect: NoSchedule
            key: dedicated
            value: gpu
          - effect: PreferNoSchedule
            key: slow
        patches:
          directory: /etc/kubernetes/patches
        skipPhases:
        - preflight
      mounts:
      - - LABEL=data
        - /data
      ntp:
        enabled: true
        servers:
        - ntp.example.org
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
      - echo before
      users:
      - name: default
        sshAuthorizedKeys:
        - ssh-ed25519 AAAA1
      - gecos: Operations
        groups: adm
        homeDir: /home/ops
        lockPassword: false
        name: ops
        passwd: "<redacted>"
        primaryGroup: ops
        shell: /bin/bash
        sshAuthorizedKeys:
        - ssh-ed25519 AAAA2
        sudo: ALL=(ALL) NOPASSWD:ALL
      - name: audit
        passwdFrom:
          secret:
            key: audit
            name: passwords
      verbosity: 2
