apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "5c11f5591a0ca4cb1a164e769165bd2638f00166fc6810a2866cc20f2a48eb42"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: prod
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: storage
    cluster.x-k8s.io/cluster-name: prod
    virt.dev/release: prod-nodes
  name: prod-storage-5c11f559
  namespace: clusters
spec:
  template:
    spec:
      additionalBlockDevices:
      - name: data
        sizeGiB: 500
        storage:
          type: Volume
          volume:
            availabilityZone:
              from: Machine
            type: ssd
      configDrive: true
      flavor: m1.large
      identityRef:
        cloudName: openstack
        name: prod-cloud
      image:
        filter:
          name: ubuntu-kube-v1.34.3
      ports:
      - {}
      - network:
          filter:
            name: storage
      rootVolume:
        availabilityZone:
          from: Machine
        sizeGiB: 100
      serverMetadata:
      - key: owner
        value: platform
      sshKeyName: platform
