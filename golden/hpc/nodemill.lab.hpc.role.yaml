apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: hpc
  name: nodemill.lab.hpc
  namespace: kube-system
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
