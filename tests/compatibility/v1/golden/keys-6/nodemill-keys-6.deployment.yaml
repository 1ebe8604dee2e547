apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-6
  name: nodemill-keys-6
  namespace: keys-6
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: nodemill
      virt.dev/release: keys-6
  template:
    metadata:
      annotations:
        virt.dev/settings: f09a8fa5d202d1d79e63672fb50469b3de47059c0b4d34b52b0987fa9063e442
      labels:
        app.kubernetes.io/name: nodemill
        virt.dev/release: keys-6
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: virt.dev/release
                operator: NotIn
                values:
                - keys-6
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
        - keys-6
        - "--namespace=keys-6"
        - "--settings-secret=nodemill-keys-6"
        - "--address=$(POD_IP)"
        - "--port=8080"
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: OS_CLIENT_CONFIG_FILE
          value: /etc/nodemill/clouds.yaml
        image: nodemill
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
      serviceAccountName: nodemill-keys-6
      volumes:
      - emptyDir: {}
        name: tmp
