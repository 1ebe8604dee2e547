apiVersion: virt.dev/v1alpha1
kind: VNode
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "40d34f855251158e31dde918e8dc258a1156fdf59a2c809ae337bd223a3d4316"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-3
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: database
    virt.dev/group: keys-3-database
    virt.dev/immutability: enforced
    virt.dev/release: keys-3
    virt.dev/slot: "1"
  name: keys-3-database-1-40d34f85
  namespace: keys-3
spec:
  cloudInit:
    configMap: keys-3-database-76a5f569
  driver: openstack
  image:
    name: ubuntu
  openstack:
    additionalBlockDevices:
    - name: data
      retain: true
      sizeGiB: 10
      storage:
        type: Volume
        volume:
          availabilityZone:
            from: Machine
    configDrive: true
    flavor: m1.large
