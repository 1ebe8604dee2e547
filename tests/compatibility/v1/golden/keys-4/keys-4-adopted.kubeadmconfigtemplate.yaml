apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: b8b026229a9546ed121d782723fcfda0f212279689f1e9b83240a9914b9c888d
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-4
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: adopted
    cluster.x-k8s.io/cluster-name: keys-4
    virt.dev/release: keys-4
  name: keys-4-adopted-b8b02622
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
            value: capi.stackhpc.com/node-group=adopted
          name: "{{ local_hostname }}"
