apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    virt.dev/namespace: keys-5
    virt.dev/release: keys-5
  name: nodemill.keys-5.keys-5
  namespace: kube-system
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
