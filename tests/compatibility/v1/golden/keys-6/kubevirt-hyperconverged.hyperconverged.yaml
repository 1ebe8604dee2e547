apiVersion: hco.kubevirt.io/v1beta1
kind: HyperConverged
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    virt.dev/namespace: keys-6
    virt.dev/release: keys-6
  name: kubevirt-hyperconverged
  namespace: kubevirt
spec:
  certConfig:
    ca:
      duration: "96h"
      renewBefore: "48h"
    server:
      duration: "48h"
      renewBefore: "1h"
  commonTemplatesNamespace: templates
  dataImportCronTemplates:
  - metadata:
      name: debian
    spec:
      managedDataSource: debian
      schedule: "0 3 * * *"
      template:
        spec:
          source:
            registry:
              url: docker://registry.example.org/debian
  defaultCPUModel: Skylake-Server
  featureGates:
    deployKubeSecondaryDNS: true
    deployTektonTaskResources: true
    enableCommonBootImageImport: false
    nonRoot: false
    withHostPassthroughCPU: true
  filesystemOverhead:
    global: "0.1"
    storageClass:
      fast: "0.05"
  infra:
    nodePlacement:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: rack
                operator: Exists
        podAffinity: {}
        podAntiAffinity: {}
      nodeSelector:
        node-role.kubernetes.io/virt-infra: ""
        zone: a
      tolerations:
      - effect: NoExecute
        key: slow
        operator: Equal
        tolerationSeconds: 60
        value: "1"
  liveMigrationConfig:
    allowAutoConverge: true
    allowPostCopy: true
    bandwidthPerMigration: "64Mi"
    completionTimeoutPerGiB: 400
    network: migration
    parallelMigrationsPerCluster: 10
    parallelOutboundMigrationsPerNode: 1
    progressTimeout: 100
  localStorageClassName: local
  logVerbosityConfig:
    kubevirt:
      nodeVerbosity:
        node-1: 6
      virtAPI: 1
      virtController: 2
      virtHandler: 3
      virtLauncher: 4
      virtOperator: 5
  mediatedDevicesConfiguration:
    mediatedDevicesTypes:
    - nvidia-224
    - nvidia-223
    nodeMediatedDeviceTypes:
    - mediatedDevicesTypes:
      - nvidia-226
      - nvidia-225
      nodeSelector:
        rack: "1"
    - mediatedDevicesTypes:
      - nvidia-222
      nodeSelector:
        capi.stackhpc.com/node-group: shared
  obsoleteCPUs:
    cpuModels:
    - Opteron_G2
    minCPUModel: Haswell
  permittedHostDevices:
    mediatedDevices:
    - disabled: true
      externalResourceProvider: true
      mdevNameSelector: GRID A100-4C
      resourceName: nvidia.com/a100-4c
    - mdevNameSelector: GRID T4-1B
      resourceName: nvidia.com/t4-1b
    pciHostDevices:
    - disabled: false
      externalResourceProvider: true
      pciDeviceSelector: "10DE:20B5"
      resourceName: nvidia.com/a100
    - pciDeviceSelector: "10de:2331"
      resourceName: nvidia.com/h100
  resourceRequirements:
    storageWorkloads:
      claims:
      - name: scratch
      limits:
        cpu: 2
      requests:
        memory: "1Gi"
  scratchSpaceStorageClass: fast
  storageImport:
    insecureRegistries:
    - registry.example.org:5000
  tektonPipelinesNamespace: pipelines
  tlsSecurityProfile:
    custom:
      ciphers:
      - ECDHE-RSA-AES128-GCM-SHA256
      minTLSVersion: VersionTLS12
    intermediate: {}
    modern: {}
    old: {}
    type: Custom
  uninstallStrategy: RemoveWorkloads
  vddkInitImage: registry.example.org/vddk
  workloadUpdateStrategy:
    batchEvictionInterval: "5m0s"
    batchEvictionSize: 2
    workloadUpdateMethods:
    - Evict
  workloads:
    nodePlacement:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: rack
                operator: Exists
        podAffinity: {}
        podAntiAffinity: {}
      nodeSelector:
        node-role.kubernetes.io/virt-workloads: ""
        zone: a
      tolerations:
      - effect: NoExecute
        key: slow
        operator: Equal
        tolerationSeconds: 60
        value: "1"
      - effect: NoSchedule
        key: nvidia.com/h100
        operator: Equal
        value: present
