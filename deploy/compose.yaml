# REDIS_PASSWORD=$(openssl rand -hex 24) docker compose -f deploy/compose.yaml up --scale worker=4
name: lacis

x-lacis: &lacis
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  depends_on: [redis]
  environment:
    LACIS_REDIS: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6379
    LACIS_LOG_FORMAT: json

services:
  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    # The password goes through standard input, to stay out of the list of processes.
    command:
      - bash
      - -c
      - >-
        exec redis-server - --appendonly yes --appendfsync always --save ""
        --maxmemory 4gb --maxmemory-policy noeviction <<<"requirepass $$REDIS_PASSWORD"
    volumes: [data:/data]

  api:
    <<: *lacis
    # Open inside the container, and published on this machine's loopback alone. Add TLS and tokens to go further.
    command: [serve, --listen, "0.0.0.0:50051", --allow-insecure, --watch-disk, /data, --metrics-port, "9464"]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:9464:9464"]
    volumes: [data:/data:ro]

  worker:
    <<: *lacis
    command: [worker, --processes, "1"]
    stop_grace_period: 30s

volumes:
  data:
