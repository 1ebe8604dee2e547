apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: autoscaler
    virt.dev/release: edge
  name: edge-autoscaler
  namespace: clusters
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: edge-autoscaler
subjects:
- kind: ServiceAccount
  name: edge-autoscaler
  namespace: clusters
