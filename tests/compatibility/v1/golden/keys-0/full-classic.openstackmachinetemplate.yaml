apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    example.org/template-checksum: "64565b70122f210c1e2c33c6db796b2d452f12cf680bde482b667330fd601266"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/cluster-name: full
    example.org/cluster: full
    example.org/component: worker
    example.org/node-group: classic
    virt.dev/release: keys-0
  name: full-classic-64565b70
  namespace: keys-0
spec:
  template:
    spec:
      configDrive: true
      flavor: m1.large
      identityRef:
        cloudName: team
        name: team-cloud
      image:
        id: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      ports:
      - network:
          id: "2f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      - fixedIPs:
        - ipAddress: "192.0.2.1"
          subnet:
            id: "3f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
        network:
          filter:
            name: legacy
      - fixedIPs:
        - ipAddress: "192.0.2.1"
          subnet:
            filter:
              gatewayIP: "2001:db8::1"
              ipv6RAMode: slaac
              name: legacy-v6
              projectID: p1
        network:
          filter:
            name: legacy
      - {}
      - disablePortSecurity: true
        network:
          id: "4f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      - allowedAddressPairs:
        - ipAddress: "192.0.2.0/24"
          macAddress: "52:54:00:12:34:57"
        description: for Ceph
        fixedIPs:
        - ipAddress: "192.0.2.2"
          subnet:
            id: "5f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
        - subnet:
            filter:
              cidr: "2001:db8::/64"
              description: six
              gatewayIP: "2001:db8::1"
              ipVersion: 6
              ipv6AddressMode: slaac
              ipv6RAMode: slaac
              name: storage-v6
              notTags:
              - c
              notTagsAny:
              - d
              projectID: p1
              tags:
              - a
              tagsAny:
              - b
        hostID: host-1
        macAddress: "52:54:00:12:34:56"
        nameSuffix: storage
        network:
          filter:
            description: fast
            name: storage
            notTags:
            - d
            notTagsAny:
            - e
            projectID: p1
            tags:
            - a
            - b
            tagsAny:
            - c
        profile:
          ovsHWOffload: true
          trustedVF: true
        securityGroups:
        - filter:
            name: storage
            projectID: p1
        tags:
        - ceph
        trunk: false
        valueSpecs:
        - key: qos_policy_id
          name: qos
          value: gold
        vnicType: direct
      rootVolume:
        availabilityZone:
          from: Name
          name: volumes-1
        sizeGiB: 100
        type: ssd
      securityGroups:
      - filter:
          name: workers
      - id: "6f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      serverGroup:
        id: "1f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
      serverMetadata:
      - key: owner
        value: platform
      - key: team
        value: data
      sshKeyName: team
      tags:
      - k8s
      trunk: true
