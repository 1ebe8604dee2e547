apiVersion: v1
data:
  auth.toml: "<redacted>"
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    example.org/cluster: full
    example.org/component: containerd-auth
    virt.dev/release: keys-0
  name: keys-0-containerd-auth
  namespace: keys-0
type: Opaque
