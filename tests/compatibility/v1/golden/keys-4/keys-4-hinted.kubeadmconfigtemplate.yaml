apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: d292ae71b649a6f890d83e580b32e9e6f16670e966d73b4b9128e873c6f397c7
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-4
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: hinted
    cluster.x-k8s.io/cluster-name: keys-4
    virt.dev/release: keys-4
  name: keys-4-hinted-d292ae71
  namespace: keys-4
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=hinted
          name: "{{ local_hostname }}"
