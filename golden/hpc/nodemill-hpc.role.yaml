apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
  name: nodemill-hpc
  namespace: lab
rules:
- apiGroups:
  - virt.dev
  resources:
  - vnodes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - virt.dev
  resources:
  - vnodegroups
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - virt.dev
  resources:
  - vnodes/status
  - vnodegroups/status
  verbs:
  - patch
- apiGroups:
  - virt.dev
  resources:
  - staticipallocations
  verbs:
  - list
  - watch
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - lab
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - nodemill-hpc
  resources:
  - leases
  verbs:
  - get
  - patch
- apiGroups:
  - sigma.ihomefnt.com
  resources:
  - gpujobs
  verbs:
  - list
  - watch
- apiGroups:
  - sigma.ihomefnt.com
  resources:
  - gpujobs/status
  verbs:
  - patch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - list
  - watch
  - create
