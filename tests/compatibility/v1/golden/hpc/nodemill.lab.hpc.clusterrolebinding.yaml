apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: nodemill.lab.hpc
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodemill.lab.hpc
subjects:
- kind: ServiceAccount
  name: nodemill-hpc
  namespace: lab
