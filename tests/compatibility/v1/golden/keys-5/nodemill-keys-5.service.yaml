apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-5
  name: nodemill-keys-5
  namespace: keys-5
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: http
  selector:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-5
