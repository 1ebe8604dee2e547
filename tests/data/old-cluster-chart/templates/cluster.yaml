apiVersion: v1
kind: ConfigMap
metadata: {name: prod-cni}
{{- if not .Values.addonsOnly }}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-admission}
stringData: {file: text}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: prod
  annotations: {example.org/owner: platform}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.64.0.0/16]}
    services: {cidrBlocks: [10.96.0.0/16]}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: prod-control-plane}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackCluster, name: prod}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata: {name: prod}
spec:
  identityRef: {name: prod-cloud, cloudName: openstack}
  managedSubnets: [{cidr: 10.6.0.0/24}]
  apiServerLoadBalancer: {enabled: true, allowedCIDRs: [192.0.2.0/24]}
  disableAPIServerFloatingIP: false
  apiServerPort: 6443
  tags: [old]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: prod-control-plane}
spec:
  version: v1.34.3
  replicas: 3
  machineTemplate:
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, name: prod-machine}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs: {v: "4", profiling: "false"}
      scheduler:
        extraArgs: {profiling: "false"}
    initConfiguration:
      nodeRegistration: {kubeletExtraArgs: {node-labels: "b=2,a=1"}}
    joinConfiguration:
      nodeRegistration: {kubeletExtraArgs: {node-labels: "b=2,a=1"}}
    files:
      - {path: /etc/admission, contentFrom: {secret: {name: prod-admission, key: file}}}
      - {path: /etc/containerd/certs.d/ghcr.io/hosts.toml, content: "\nserver = \"https://mirror.example.org\"\n"}
    preKubeadmCommands: ["echo one\necho two"]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: prod-machine}
spec:
  template:
    spec: {flavor: small, image: {filter: {name: ubuntu}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: prod-web}
spec:
  template:
    spec: {preKubeadmCommands: [echo worker]}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: prod-web}
spec:
  clusterName: prod
  replicas: 1
  selector: {matchLabels: {group: web}}
  template:
    metadata: {labels: {group: web}}
    spec:
      clusterName: prod
      version: v1.34.3
      bootstrap:
        configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: prod-web}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, name: prod-machine}
{{- end }}
