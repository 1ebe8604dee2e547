# A whole cluster: its network, a control plane behind a load balancer, two groups of workers and the autoscaler.
cluster:
  enabled: true
kubernetesVersion: 1.34.3
machineImage: ubuntu-kube-v{{ .Values.kubernetesVersion }}
cloudCredentialsSecretName: cloud-credentials

clusterNetworking:
  externalNetworkId: 7c9e6679-7425-40de-944b-e07fc1f90ae7
apiServer:
  allowedCIDRs: [192.0.2.0/24]
oidc:
  issuerUrl: https://login.example.org
  clientId: kubernetes

controlPlane:
  machineFlavor: m1.medium
  machineRootVolume: {diskSize: 40}
  certificatesExpiryDays: 30

autoscaler:
  image: {tag: v1.34.2}

nodeGroups:
  general:
    machineFlavor: m1.large
    machineCount: 3
  batch:
    machineFlavor: m1.xlarge
    autoscale: true
    machineCountMin: 0
    machineCountMax: 10
    capacity: {cpu: 16, memory: 64Gi}
