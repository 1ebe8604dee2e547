apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
  name: nodemill-hpc
  namespace: lab
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: http
  selector:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
