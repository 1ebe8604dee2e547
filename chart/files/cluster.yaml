# The fixed parts of a cluster's objects, apart from its control plane.

# An OVN load balancer keeps the client's address, so the workers have to let all addresses in.
ovnRules:
  - {name: node-ports-tcp, direction: ingress, etherType: IPv4, protocol: tcp, portRangeMin: 30000, portRangeMax: 32767, remoteIPPrefix: 0.0.0.0/0}
  - {name: node-ports-udp, direction: ingress, etherType: IPv4, protocol: udp, portRangeMin: 30000, portRangeMax: 32767, remoteIPPrefix: 0.0.0.0/0}

autoscaler:
  rules:
    - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments, machinepools, machines, machinesets], verbs: [get, list, watch, update]}
    - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments/scale], verbs: [get, patch, update]}
    # With no Node to copy, it learns the size of a group's machines from their template.
    - {apiGroups: [infrastructure.cluster.x-k8s.io], resources: [openstackmachinetemplates], verbs: [get, list, watch]}
  # It watches the workload cluster with the kubeconfig, and scales groups in the cluster where it runs.
  args: [--cloud-provider=clusterapi, --kubeconfig=/mnt/kubeconfig/value, --clusterapi-cloud-config-authoritative]
  discovery: --node-group-auto-discovery=clusterapi:namespace=%s,clusterName=%s
  container:
    name: autoscaler
    command: [/cluster-autoscaler]
    ports: [{containerPort: 8085}]
    livenessProbe: {httpGet: {path: /health-check, port: 8085}}
    volumeMounts: [{name: kubeconfig, mountPath: /mnt/kubeconfig, readOnly: true}]
