apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: a89fc0547ebf6fe6efa8821486c57c84dd9aeeedb799408e14f15d020efa54e5
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: modern
    virt.dev/release: keys-0
  name: full-modern-a89fc054
  namespace: keys-0
spec:
  template:
    spec:
      additionalBlockDevices:
      - name: data
        sizeGiB: 20
        storage:
          type: Volume
          volume:
            availabilityZone:
              from: Name
              name: volumes-1
            type: ssd
      - name: scratch
        sizeGiB: 10
        storage:
          type: Local
      configDrive: true
      flavorID: "42"
      floatingIPPoolRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackFloatingIPPool
        name: public
      identityRef:
        cloudName: openstack
        name: keys-0-cloud-credentials
        region: north
        type: ClusterIdentity
      image:
        filter:
          name: ubuntu
          tags:
          - stable
      ports:
      - fixedIPs:
        - ipAddress: "192.0.2.3"
        propagateUplinkStatus: true
      schedulerHintAdditionalProperties:
      - name: fast
        value:
          bool: true
          type: Bool
      - name: rack
        value:
          number: 7
          type: Number
      - name: cell
        value:
          string: c1
          type: String
      serverGroup:
        filter:
          name: spread
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: ops
