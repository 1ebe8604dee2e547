apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "6706312543678c7588c6fcccb5cd1d8f3c4343102cab8810f1774df53446b259"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: lab
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: cloud
    cluster.x-k8s.io/cluster-name: lab
    virt.dev/release: lab
  name: lab-cloud-67063125
  namespace: lab
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: node-labels
            value: capi.stackhpc.com/node-group=cloud
          name: "{{ local_hostname }}"
