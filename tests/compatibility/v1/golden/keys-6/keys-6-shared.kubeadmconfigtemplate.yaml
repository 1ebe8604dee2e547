apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: c927b7b6cadb096f0cf160586426093c880ac31e5f1e21c9f701e999705ff51c
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-6
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: shared
    cluster.x-k8s.io/cluster-name: keys-6
    virt.dev/release: keys-6
  name: keys-6-shared-c927b7b6
  namespace: keys-6
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=shared
          name: "{{ local_hostname }}"
