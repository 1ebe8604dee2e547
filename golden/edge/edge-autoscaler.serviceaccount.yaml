apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: autoscaler
    virt.dev/release: edge
  name: edge-autoscaler
  namespace: clusters
