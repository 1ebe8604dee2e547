apiVersion: v1
data:
  join-configuration: "{}"
  user-data: |
    #cloud-config
    runcmd:
    - "kubeadm join --config /run/kubeadm/join.yaml"
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=training --register-with-taints=nvidia.com/gpu=present:NoSchedule\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: "4130c55269c86cca0047181be8074c1f4b2a4d0af5bcd20b4a2a1d09ad6b0aae"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: hpc
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: training
    virt.dev/group: hpc-training
    virt.dev/release: hpc
  name: hpc-training-4130c552
  namespace: lab
