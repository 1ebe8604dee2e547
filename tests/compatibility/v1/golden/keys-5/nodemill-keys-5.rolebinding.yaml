apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-5
  name: nodemill-keys-5
  namespace: keys-5
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodemill-keys-5
subjects:
- kind: ServiceAccount
  name: nodemill-keys-5
  namespace: keys-5
