apiVersion: hco.kubevirt.io/v1beta1
kind: HyperConverged
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: kubevirt-hyperconverged
  namespace: kubevirt-hyperconverged
spec:
  infra:
    nodePlacement:
      nodeSelector:
        node-role.kubernetes.io/virt-infra: ""
  liveMigrationConfig:
    parallelMigrationsPerCluster: 2
  permittedHostDevices:
    pciHostDevices:
    - pciDeviceSelector: "10de:1eb8"
      resourceName: nvidia.com/t4
  workloads:
    nodePlacement:
      nodeSelector:
        node-role.kubernetes.io/virt-workloads: ""
