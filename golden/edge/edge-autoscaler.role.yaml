apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: autoscaler
    virt.dev/release: edge
  name: edge-autoscaler
  namespace: clusters
rules:
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machinedeployments
  - machinepools
  - machines
  - machinesets
  verbs:
  - get
  - list
  - watch
  - update
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machinedeployments/scale
  verbs:
  - get
  - patch
  - update
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - openstackmachinetemplates
  verbs:
  - get
  - list
  - watch
