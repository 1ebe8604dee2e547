apiVersion: v1
data:
  join-configuration: "{}"
  user-data: |
    #cloud-config
    runcmd:
    - "kubeadm join --config /run/kubeadm/join.yaml"
    write_files:
    - {"content":"KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=rehearsal\n","owner":"root:root","path":"/etc/default/kubelet","permissions":"0644"}
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    capi.stackhpc.com/template-checksum: ef9c65212f294d5b19d40068791e1b8b4aaa396722a0604fe8649387a164b215
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    capi.stackhpc.com/cluster: keys-5
    capi.stackhpc.com/component: worker
    capi.stackhpc.com/node-group: rehearsal
    virt.dev/group: keys-5-rehearsal
    virt.dev/release: keys-5
  name: keys-5-rehearsal-ef9c6521
  namespace: keys-5
