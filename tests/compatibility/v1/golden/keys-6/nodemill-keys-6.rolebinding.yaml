apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-6
  name: nodemill-keys-6
  namespace: keys-6
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodemill-keys-6
subjects:
- kind: ServiceAccount
  name: nodemill-keys-6
  namespace: keys-6
