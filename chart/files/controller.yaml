# The controller's bundle. Both engines fill in %NAME%, %NAMESPACE% and %RELEASE%, and add the user's settings as data.
always:
  - apiVersion: v1
    kind: ServiceAccount
    metadata: &metadata
      name: "%NAME%"
      namespace: "%NAMESPACE%"
      labels: &labels {app.kubernetes.io/name: nodemill, virt.dev/release: "%RELEASE%"}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: *metadata
    rules:
      - {apiGroups: [virt.dev], resources: [vnodes], verbs: [get, list, watch, create, patch, delete]}
      - {apiGroups: [virt.dev], resources: [vnodegroups], verbs: [list, watch, patch]}
      - {apiGroups: [virt.dev], resources: [vnodes/status, vnodegroups/status], verbs: [patch]}
      - {apiGroups: [virt.dev], resources: [staticipallocations], verbs: [list, watch, create, delete]}
      - &configMaps {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
      - {apiGroups: [""], resources: [secrets], verbs: [get]}
      - {apiGroups: [""], resources: [namespaces], resourceNames: ["%NAMESPACE%"], verbs: [get]}
      - &events {apiGroups: [""], resources: [events], verbs: [create]}
      - &newLease {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - &ownLease {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: ["%NAME%"], verbs: [get, patch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: *metadata
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "%NAME%"}
    subjects: &subjects [{kind: ServiceAccount, name: "%NAME%", namespace: "%NAMESPACE%"}]
  - apiVersion: v1
    kind: Service
    metadata: *metadata
    spec:
      selector: *labels
      ports: [{name: metrics, port: 8080, targetPort: http}]

# Where its machines are Nodes of this very cluster.
nodes:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: &elsewhere "nodemill.%NAMESPACE%.%RELEASE%"
      labels: &owner {virt.dev/namespace: "%NAMESPACE%", virt.dev/release: "%RELEASE%"}
    rules:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch, patch, delete]}
      - {apiGroups: [""], resources: [pods], verbs: [list]}
      - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: *elsewhere, labels: *owner}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: *elsewhere}
    subjects: *subjects
rules:
  kwok: {apiGroups: [""], resources: [nodes], verbs: [create]}
  gpuJobs:
    - {apiGroups: [sigma.ihomefnt.com], resources: [gpujobs], verbs: [list, watch]}
    - {apiGroups: [sigma.ihomefnt.com], resources: [gpujobs/status], verbs: [patch]}
    - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create]}
  # In place of the Role's own rules.
  withoutVNodes:
    - *configMaps
    - {apiGroups: [""], resources: [secrets], resourceNames: ["%NAME%"], verbs: [get]}
    - *events
    - *newLease
    - *ownLease
  rollout:
    - {apiGroups: [""], resources: [configmaps], resourceNames: ["%RELEASE%.rollout"], verbs: [patch]}
  clusterAPI:
    - {apiGroups: [cluster.x-k8s.io], resources: [machinedeployments, machinesets], verbs: [list, watch]}
    - {apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [list, watch, delete]}
    - {apiGroups: [controlplane.cluster.x-k8s.io], resources: [kubeadmcontrolplanes], verbs: [list, watch]}
  surge:
    - {apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [patch]}
  join: {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-info], verbs: [get]}

# It can make and delete bootstrap tokens there, and read nothing.
join:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: &tokens {name: *elsewhere, namespace: kube-system, labels: *owner}
    rules: [{apiGroups: [""], resources: [secrets], verbs: [create, delete]}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: *tokens
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: *elsewhere}
    subjects: *subjects

secret: {apiVersion: v1, kind: Secret, metadata: *metadata, type: Opaque}

deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata: *metadata
  spec:
    selector: {matchLabels: *labels}
    template:
      metadata: {labels: *labels}
      spec:
        serviceAccountName: "%NAME%"
        securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
        affinity:
          nodeAffinity:
            # On a simulated Node it would never run, and on another of its own it would drain itself.
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: virt.dev/driver, operator: NotIn, values: [kwok]}]}]
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                preference: {matchExpressions: [{key: virt.dev/release, operator: NotIn, values: ["%RELEASE%"]}]}
        volumes: [{name: tmp, emptyDir: {}}]
container:
  name: controller
  args: [controller, "%RELEASE%", "--namespace=%NAMESPACE%", "--settings-secret=%NAME%", --address=$(POD_IP)]
  env:
    - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
    - {name: OS_CLIENT_CONFIG_FILE, value: /etc/nodemill/clouds.yaml}
  livenessProbe: {httpGet: {path: /healthz, port: http}, initialDelaySeconds: 15, timeoutSeconds: 5}
  readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
  securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
  volumeMounts: [{name: tmp, mountPath: /tmp}]
credentialsMount: {name: credentials, mountPath: /etc/nodemill, readOnly: true}
credentialsMode: 288  # 0440
