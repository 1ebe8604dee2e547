allocations:
- hwAddress: "02:ec:20:65:42:af"
  ipAddress: "192.168.255.10"
  owner: lab-metal/0
- hwAddress: "02:88:ea:b9:85:57"
  ipAddress: "192.168.255.11"
  owner: lab-metal/1
- hwAddress: "02:b3:49:aa:19:80"
  ipAddress: "192.168.255.12"
  owner: lab-metal/2
apiVersion: virt.dev/v1alpha1
kind: StaticIPAllocation
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: metal
    virt.dev/group: lab-metal
    virt.dev/release: lab
  name: lab-metal
  namespace: lab
