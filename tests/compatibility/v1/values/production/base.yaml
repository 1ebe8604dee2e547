# yaml-language-server: $schema=../../chart/values.schema.json
# What all of a team's clusters share. An overlay, such as prod.yaml, goes on top.
kubernetesVersion: 1.34.3
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
machineSSHKeyName: platform
machineMetadata:
  owner: platform

registryMirrors:
  docker.io: [https://mirror.example.org/v2/docker.io]
additionalPackages: [nfs-common]

nodeGroupDefaults:
  machineFlavor: m1.large
  machineCount: 1
  machineRootVolume: {diskSize: 100}
  kubeadmConfigSpec:
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
          system-reserved: cpu=500m,memory=1Gi

# A map, so that an overlay can change one group and keep the others.
nodeGroups:
  general: {}
  ingress:
    machineFlavor: m1.medium
    nodeLabels:
      node-role.kubernetes.io/ingress: ""
    nodeTaints:
      - {key: example.org/ingress, effect: NoSchedule}
    machineSpec:
      securityGroups: [{name: ingress}]
