cloudCredentialsSecretName: existing-cloud
controller:
  enabled: true
  image: nodemill
gpuJobs:
  types:
    render:
      image: renderer
      nodeGroup: shared
    train:
      command:
      - train
      - "--fast"
      image: trainer
      nodeGroup: hpc
kubernetesVersion: "1.34.3"
machineImage: ubuntu
nodeGroupDefaults:
  machineCount: 2
nodeGroups:
  hpc:
    cpu:
      cores: 16
      dedicatedCpuPlacement: true
    devices:
      hostDevices:
      - count: 2
        name: infiniband
        pciSelector: "15b3:101b"
    driver: libvirt
    gpus:
      count: 2
      pciSelector: "10DE:2331"
      resourceName: nvidia.com/h100
      taint: true
    memory:
      guest: "64Gi"
      hugepages:
        pageSize: "1Gi"
    virtualizationRoles:
    - workloads
  shared:
    autoscale: true
    capacity:
      cpu: "7500m"
      memory: "32G"
    gpus:
      count: 1
      mediatedName: GRID T4-1B
      mediatedType: nvidia-222
      resourceName: nvidia.com/t4-1b
    machineCountMax: 3
    machineCountMin: 1
    machineFlavor: g1.t4
    virtualizationRoles:
    - infra
    - workloads
side: both
virtualization:
  enabled: true
  mediatedTypesField: mediatedDevicesTypes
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
      mediatedDeviceTypes:
      - nvidia-224
      mediatedDevicesTypes:
      - nvidia-223
      nodeMediatedDeviceTypes:
      - mediatedDeviceTypes:
        - nvidia-226
        mediatedDevicesTypes:
        - nvidia-225
        nodeSelector:
          rack: "1"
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
      pciHostDevices:
      - disabled: false
        externalResourceProvider: true
        pciDeviceSelector: "10DE:20B5"
        resourceName: nvidia.com/a100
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
          zone: a
        tolerations:
        - effect: NoExecute
          key: slow
          operator: Equal
          tolerationSeconds: 60
          value: "1"
