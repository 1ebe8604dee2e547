apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
  name: nodemill-hpc
  namespace: lab
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodemill-hpc
subjects:
- kind: ServiceAccount
  name: nodemill-hpc
  namespace: lab
