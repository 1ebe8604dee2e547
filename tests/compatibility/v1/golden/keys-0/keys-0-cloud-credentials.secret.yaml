apiVersion: v1
data:
  cacert: "<redacted>"
  clouds.yaml: "<redacted>"
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    example.org/cluster: full
    example.org/component: cloud-credentials
    virt.dev/release: keys-0
  name: keys-0-cloud-credentials
  namespace: keys-0
type: Opaque
