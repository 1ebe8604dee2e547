cloudCredentialsSecretName: existing-cloud
kubernetesVersion: "1.34.3"
machineImageId: "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
nodeGroups:
- machineCount: 1
  machineFlavor: m1.small
  name: listed
  sshAuthorizedKeys:
  - ssh-ed25519 AAAA1
osDistro: flatcar
registryAuthSecretName: existing-registry
trustedCAs:
  corp: corp-certificate
