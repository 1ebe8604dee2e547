apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: nodemill.lab.hpc
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodemill.lab.hpc
subjects:
- kind: ServiceAccount
  name: nodemill-hpc
  namespace: lab
