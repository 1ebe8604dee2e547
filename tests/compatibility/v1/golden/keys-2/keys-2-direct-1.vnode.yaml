apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: f3c004406882d941c8c088e034dbc08e3850a41a386cefdb98c7f0db0e710c43
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-2
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: direct
    virt.dev/group: keys-2-direct
    virt.dev/immutability: enforced
    virt.dev/release: keys-2
    virt.dev/slot: "1"
  name: keys-2-direct-1-f3c00440
  namespace: keys-2
spec:
  cloudInit:
    configMap: keys-2-direct-74227d0d
  devices:
    interfaces:
    - macAddress: "02:46:2b:38:a1:75"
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
  staticIP: "10.0.0.3"
