apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-5
  name: nodemill-keys-5
  namespace: keys-5
