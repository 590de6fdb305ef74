# fewmark on one machine. docs/guides/operations.md says how to make the three passwords in .env.
name: fewmark

x-urls: &urls
  FEWMARK_DATABASE_URL: postgresql://fewmark:${POSTGRES_PASSWORD:?set it in .env}@postgres/fewmark
  FEWMARK_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0

x-part: &part
  build: .
  init: true
  restart: unless-stopped
  environment: *urls
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    # A scheduler's or a worker's name ends in that of its host.
    test: [CMD-SHELL, 'fewmark status --check "@$$(hostname)"']
    interval: 30s
    timeout: 20s
    start_period: 60s

x-worker: &worker
  <<: *part
  # Time to finish a task. A longer one is killed, and resumes from its checkpoint elsewhere.
  stop_grace_period: 2m
  environment:
    <<: *urls
    # Each is passed on only if it is set.
    HF_ENDPOINT:
    HF_HUB_DISABLE_XET:
    HF_HUB_DOWNLOAD_TIMEOUT:
    HF_HUB_OFFLINE:
    HF_TOKEN:
  volumes: ["models:/var/lib/fewmark"]

x-gpu-worker: &gpu-worker
  <<: *worker
  build: {context: ., args: {EXTRA: gpu}}
  command: [worker, --name, gpu]

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    # By default an error's context and statement are logged, and they may quote an answer.
    command:
      - postgres
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
      - --max_wal_size=2GB
      - --work_mem=32MB
    environment:
      POSTGRES_USER: fewmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    shm_size: 256mb
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["data:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, which the image's temporary server of the first start does not answer.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=fewmark]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds nothing that Postgres does not, so it saves nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  migrate:
    <<: *part
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}

  scheduler:
    <<: *part
    command: [scheduler, --name, main, --address, 0.0.0.0, --metrics-port, "9464"]
    ports: ["127.0.0.1:${METRICS_PORT:-9464}:9464"]

  worker:
    <<: *worker
    command: [worker, --name, cpu, --threads, "${WORKER_THREADS:-2}"]
    deploy:
      replicas: ${WORKERS:-2}

  # It waits on judges' servers, and is the only part that is given their keys.
  judge-worker:
    <<: *part
    command: [worker, --name, judges, --queues, judging, --threads, "1"]
    environment:
      <<: *urls
      FEWMARK_JUDGE_KEYS: ${JUDGE_KEYS:-}

  # One worker a device. For a third GPU, copy a service and change its number.
  worker-gpu0:
    <<: *gpu-worker
    profiles: [gpu, gpu2]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["0"], capabilities: [gpu]}]

  worker-gpu1:
    <<: *gpu-worker
    profiles: [gpu2]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["1"], capabilities: [gpu]}]

  flower:
    <<: *part
    command: [flower, --address, 0.0.0.0, --port, "5555"]
    environment:
      <<: *urls
      FEWMARK_FLOWER_PASSWORD: ${FLOWER_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${FLOWER_PORT:-5555}:5555"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:5555/healthcheck")
      interval: 30s
      start_period: 30s

  app:
    <<: *part
    # APP_HOST is the name by which others reach it, through a proxy that adds TLS.
    command: [serve, --address, 0.0.0.0, --port, "8470", --host, "${APP_HOST:-127.0.0.1}", --no-link]
    environment:
      <<: *urls
      FEWMARK_FLOWER_URL: http://127.0.0.1:${FLOWER_PORT:-5555}
      # The proxy's address, so that uvicorn believes it when it says that a request came by TLS.
      FORWARDED_ALLOW_IPS:
    ports: ["127.0.0.1:${APP_PORT:-8470}:8470"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8470/health")
      interval: 30s
      start_period: 30s

volumes:
  data:
  models:
