apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    virt.dev/namespace: keys-5
    virt.dev/release: keys-5
  name: nodemill.keys-5.keys-5
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodemill.keys-5.keys-5
subjects:
- kind: ServiceAccount
  name: nodemill-keys-5
  namespace: keys-5
