apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: e0b8448310eee70051b0836b6bd682d8050871512b35584737ba67df2d4ebbce
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: research
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: gpu
    cluster.x-k8s.io/cluster-name: research
    virt.dev/release: research
  name: research-gpu-e0b84483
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
            value: capi.stackhpc.com/node-group=gpu
          name: "{{ local_hostname }}"
          taints:
          - effect: NoSchedule
            key: nvidia.com/gpu
            value: present
