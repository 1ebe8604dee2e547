apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
  name: nodemill-hpc
  namespace: lab
