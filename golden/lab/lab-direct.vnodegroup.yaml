apiVersion: virt.dev/v1alpha1
kind: VNodeGroup
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: direct
    virt.dev/group: lab-direct
    virt.dev/release: lab
  name: lab-direct
  namespace: lab
spec:
  deletionProtection: true
  healthCheck:
    nodeStartupTimeoutSeconds: 1800
    unhealthyConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
    - status: "False"
      timeoutSeconds: 300
      type: Ready
  members:
  - name: lab-direct-0-356631bd
    slot: 0
  nodeDrainTimeoutSeconds: 300
  replicas: 1
  rollout:
    deletePolicy: Random
    maxSurge: 0
    maxUnavailable: 1
    type: RollingUpdate
  template:
    cloudInit:
      configMap: lab-direct-8c28c1eb
    driver: openstack
    image:
      name: ubuntu-kube-v1.34.3
    kubernetesVersion: "1.34.3"
    openstack:
      flavor: m1.large
      ports:
      - network:
          filter:
            name: lab
