apiVersion: v1
kind: Service
metadata: { name: lacis-api }
spec:
  selector: { app: lacis-api }
  ports: [{ name: grpc, port: 50051 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: lacis-api }
spec:
  replicas: 2
  selector:
    matchLabels: { app: lacis-api }
  template:
    metadata:
      labels: { app: lacis-api }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true }
      containers:
        - name: api
          image: lacis:0.2.0
          args:
            - serve
            - --listen=0.0.0.0:50051
            - --tls-cert=/secrets/tls.crt
            - --tls-key=/secrets/tls.key
            - --tokens=/secrets/tokens.toml
            - --metrics-port=9464
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: lacis, key: redis-password } }
            - { name: LACIS_REDIS, value: "redis://:$(REDIS_PASSWORD)@lacis-redis:6379" }
            - { name: LACIS_LOG_FORMAT, value: json }
          # Kubernetes' own gRPC probe cannot speak TLS.
          readinessProbe: { tcpSocket: { port: 50051 } }
          resources: { requests: { cpu: 500m, memory: 512Mi }, limits: { memory: 4Gi } }
          volumeMounts: [{ name: secrets, mountPath: /secrets, readOnly: true }]
      volumes:
        - name: secrets
          secret: { secretName: lacis }
