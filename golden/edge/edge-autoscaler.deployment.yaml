apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    capi.stackhpc.com/cluster: edge
    capi.stackhpc.com/component: autoscaler
    virt.dev/release: edge
  name: edge-autoscaler
  namespace: clusters
spec:
  replicas: 1
  selector:
    matchLabels:
      capi.stackhpc.com/cluster: edge
      capi.stackhpc.com/component: autoscaler
  template:
    metadata:
      labels:
        capi.stackhpc.com/cluster: edge
        capi.stackhpc.com/component: autoscaler
    spec:
      containers:
      - args:
        - "--cloud-provider=clusterapi"
        - "--kubeconfig=/mnt/kubeconfig/value"
        - "--clusterapi-cloud-config-authoritative"
        - "--node-group-auto-discovery=clusterapi:namespace=clusters,clusterName=edge"
        - "--cordon-node-before-terminating=true"
        - "--expander=least-waste,random"
        - "--logtostderr=true"
        - "--skip-nodes-with-custom-controller-pods=false"
        - "--skip-nodes-with-local-storage=false"
        - "--skip-nodes-with-system-pods=true"
        - "--stderrthreshold=info"
        - "--v=4"
        command:
        - /cluster-autoscaler
        image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.2
        imagePullPolicy: IfNotPresent
        livenessProbe:
          httpGet:
            path: /health-check
            port: 8085
        name: autoscaler
        ports:
        - containerPort: 8085
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /mnt/kubeconfig
          name: kubeconfig
          readOnly: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 1001
      serviceAccountName: edge-autoscaler
      volumes:
      - name: kubeconfig
        secret:
          secretName: edge-kubeconfig
