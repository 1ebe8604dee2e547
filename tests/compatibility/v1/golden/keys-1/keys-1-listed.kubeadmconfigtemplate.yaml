apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "160bd6eff0ff64cd86e195e3423b6acfca4bc86d2d87557f60c11e850c137958"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-1
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: listed
    cluster.x-k8s.io/cluster-name: keys-1
    virt.dev/release: keys-1
  name: keys-1-listed-160bd6ef
  namespace: keys-1
spec:
  template:
    spec:
      files:
      - content: |
          corp-certificate
        owner: root:root
        path: /etc/ssl/certs/corp.pem
        permissions: "0644"
      - contentFrom:
          secret:
            key: auth.toml
            name: existing-registry
        owner: root:root
        path: /etc/containerd/conf.d/auth.toml
        permissions: "0600"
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
      format: ignition
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=listed
          name: "${COREOS_OPENSTACK_HOSTNAME}"
      preKubeadmCommands:
      - update-ca-certificates
      - |
        if containerd --version | grep -Eq ' v?1[.]'; then
          chmod 600 /etc/containerd/config.toml
          sed '/^version/d' /etc/containerd/conf.d/auth.toml >> /etc/containerd/config.toml && rm /etc/containerd/conf.d/auth.toml
        fi
      - systemctl restart containerd
      - "export COREOS_OPENSTACK_HOSTNAME=\"${COREOS_OPENSTACK_HOSTNAME%%.*}\""
      - "envsubst < /etc/kubeadm.yml > /etc/kubeadm.yml.new && mv /etc/kubeadm.yml.new /etc/kubeadm.yml"
      users:
      - name: core
        sshAuthorizedKeys:
        - ssh-ed25519 AAAA1
