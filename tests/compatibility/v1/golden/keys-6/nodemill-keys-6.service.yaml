apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-6
  name: nodemill-keys-6
  namespace: keys-6
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: http
  selector:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-6
