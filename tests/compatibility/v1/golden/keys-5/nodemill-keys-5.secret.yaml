apiVersion: v1
data:
  values.json: "<redacted>"
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-5
  name: nodemill-keys-5
  namespace: keys-5
type: Opaque
