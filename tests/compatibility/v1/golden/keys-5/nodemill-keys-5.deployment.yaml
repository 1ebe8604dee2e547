apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nodemill
    virt.dev/release: keys-5
  name: nodemill-keys-5
  namespace: keys-5
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: nodemill
      virt.dev/release: keys-5
  template:
    metadata:
      annotations:
        virt.dev/settings: "80cc0d20bd0b5d1df263a0d015b7952fd812bd8805c10fe9d88444a223fbfa9f"
      labels:
        app.kubernetes.io/name: nodemill
        virt.dev/release: keys-5
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: virt.dev/release
                operator: NotIn
                values:
                - keys-5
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
        - keys-5
        - "--namespace=keys-5"
        - "--settings-secret=nodemill-keys-5"
        - "--address=$(POD_IP)"
        - "--port=9090"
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
        - containerPort: 9090
          name: http
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          timeoutSeconds: 5
        resources:
          limits:
            cpu: "2"
            memory: "1Gi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /etc/nodemill
          name: credentials
          readOnly: true
      imagePullSecrets:
      - name: registry
      nodeSelector:
        system: "true"
      securityContext:
        fsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: nodemill-keys-5
      tolerations:
      - effect: NoSchedule
        key: system
        value: "1"
      volumes:
      - emptyDir: {}
        name: tmp
      - name: credentials
        secret:
          defaultMode: 288
          secretName: backends
