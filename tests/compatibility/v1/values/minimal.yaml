# yaml-language-server: $schema=../chart/values.schema.json
kubernetesVersion: 1.34.3
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
cloudCredentialsSecretName: demo-cloud

nodeGroups:
  general:
    machineFlavor: m1.large
    machineCount: 3
