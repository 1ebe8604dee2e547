apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: c4e3e27df76da3933bf112aa301f249a8073dfe524806b526fcb2880fa66219b
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: direct
    virt.dev/group: keys-2-direct
    virt.dev/immutability: enforced
    virt.dev/release: keys-2
    virt.dev/slot: "0"
  name: keys-2-direct-0-c4e3e27d
  namespace: keys-2
spec:
  cloudInit:
    configMap: keys-2-direct-74227d0d
  devices:
    interfaces:
    - macAddress: "02:63:c2:a7:9d:4b"
      name: default
  driver: openstack
  image:
    id: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
  kubernetesVersion: "1.34.3"
  openstack:
    additionalBlockDevices:
    - name: data
      sizeGiB: 20
      storage:
        type: Volume
        volume:
          availabilityZone:
            from: Machine
    availabilityZone: zone-1
    configDrive: true
    flavor: m1.large
    ports:
    - network:
        filter:
          name: lab
    rootVolume:
      availabilityZone:
        from: Machine
      sizeGiB: 100
      type: ssd
    securityGroups:
    - filter:
        name: workers
    serverMetadata:
    - key: team
      value: data
    tags:
    - k8s
  staticIP: "10.0.0.1"
