apiVersion: v1
data:
  values.json: "<redacted>"
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
  name: nodemill-hpc
  namespace: lab
type: Opaque
