apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: hpc
  name: nodemill-hpc
  namespace: lab
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: nodemill
      virt.dev/release: hpc
  template:
    metadata:
      annotations:
        virt.dev/settings: "84d9c516d98201b1552de432f6d53715ed0a5169c1ee70c66cea148c7178924d"
      labels:
        app.kubernetes.io/name: nodemill
        virt.dev/release: hpc
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: virt.dev/release
                operator: NotIn
                values:
                - hpc
            weight: 100
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: virt.dev/driver
                operator: NotIn
                values:
                - kwok
      containers:
      - args:
        - controller
        - hpc
        - "--namespace=lab"
        - "--settings-secret=nodemill-hpc"
        - "--address=$(POD_IP)"
        - "--port=8080"
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: OS_CLIENT_CONFIG_FILE
          value: /etc/nodemill/clouds.yaml
        image: registry.example.org/nodemill:1
        livenessProbe:
          httpGet:
            path: /healthz
            port: http
          initialDelaySeconds: 15
          timeoutSeconds: 5
        name: controller
        ports:
        - containerPort: 8080
          name: http
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          timeoutSeconds: 5
        resources:
          limits:
            cpu: "1"
            memory: "512Mi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /tmp
          name: tmp
      securityContext:
        fsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nodemill-hpc
      volumes:
      - emptyDir: {}
        name: tmp
