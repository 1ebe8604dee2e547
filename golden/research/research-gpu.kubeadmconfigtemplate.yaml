apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "4d03987ca5ff23ac1f414705a7cf1e1a54b7fef8ec75ca18a63acfb5d2604214"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: research
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: gpu
    cluster.x-k8s.io/cluster-name: research
    virt.dev/release: research
  name: research-gpu-4d03987c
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
            value: capi.stackhpc.com/node-group=gpu,cluster-api/accelerator=a100
          name: "{{ local_hostname }}"
          taints:
          - effect: NoSchedule
            key: nvidia.com/gpu
            value: present
