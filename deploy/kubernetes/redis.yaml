apiVersion: v1
kind: Service
metadata: { name: lacis-redis }
spec:
  selector: { app: lacis-redis }
  ports: [{ name: redis, port: 6379 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: lacis-redis }
spec:
  serviceName: lacis-redis
  replicas: 1
  selector:
    matchLabels: { app: lacis-redis }
  template:
    metadata:
      labels: { app: lacis-redis }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 999, fsGroup: 999 }
      containers:
        - name: redis
          image: redis:7
          command:
            - bash
            - -c
            - >-
              exec redis-server - --appendonly yes --appendfsync always --save ""
              --maxmemory 4gb --maxmemory-policy noeviction <<<"requirepass $REDIS_PASSWORD"
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: lacis, key: redis-password } }
          readinessProbe: { tcpSocket: { port: 6379 } }
          # Twice the memory limit, since Redis forks to compact its file.
          resources: { requests: { cpu: "1", memory: 8Gi }, limits: { memory: 8Gi } }
          volumeMounts: [{ name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        # The file doubles before it is compacted, and its new copy is written beside it.
        resources: { requests: { storage: 20Gi } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: lacis-redis }
spec:
  podSelector:
    matchLabels: { app: lacis-redis }
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{ key: app, operator: In, values: [lacis-api, lacis-worker] }]
