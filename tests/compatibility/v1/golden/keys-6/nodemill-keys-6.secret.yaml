apiVersion: v1
data:
  values.json: "<redacted>"
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-6
  name: nodemill-keys-6
  namespace: keys-6
type: Opaque
