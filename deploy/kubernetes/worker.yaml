apiVersion: apps/v1
kind: Deployment
metadata: { name: lacis-worker }
spec:
  selector:
    matchLabels: { app: lacis-worker }
  template:
    metadata:
      labels: { app: lacis-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true }
      terminationGracePeriodSeconds: 60
      containers:
        - name: worker
          image: lacis:0.2.0
          args: [worker, --processes=2]
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: lacis, key: redis-password } }
            - { name: LACIS_REDIS, value: "redis://:$(REDIS_PASSWORD)@lacis-redis:6379" }
            - { name: LACIS_LOG_FORMAT, value: json }
          resources: { requests: { cpu: "2", memory: 1Gi }, limits: { memory: 8Gi } }
---
# Needs KEDA, and a Prometheus that scrapes the API.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: lacis-worker }
spec:
  scaleTargetRef: { name: lacis-worker }
  minReplicaCount: 1
  maxReplicaCount: 32
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-server.monitoring.svc
        query: max(lacis_queue_depth)
        threshold: "50"
