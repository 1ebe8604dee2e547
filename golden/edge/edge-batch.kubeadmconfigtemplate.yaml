apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "11c9ac5833735a594f48da9e20b15466b02a8ad051faeccc78ffa51e73fc5bb3"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: batch
    cluster.x-k8s.io/cluster-name: edge
    virt.dev/release: edge
  name: edge-batch-11c9ac58
  namespace: clusters
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=batch
          name: "{{ local_hostname }}"
