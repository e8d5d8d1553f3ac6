# A server, Postgres, S3 and workers on one host. docs/cluster.md has the steps.
# Ports are published on loopback only. To open them to a network, put TLS in front.
name: gambol

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?Choose an access key.}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?Choose a secret key.}

x-gambol: &gambol
  image: gambol:cpu
  build: {context: .., dockerfile: infra/Dockerfile, target: cpu}
  init: true
  restart: unless-stopped

x-worker: &worker
  <<: *gambol
  stop_grace_period: 2m
  depends_on:
    server: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
  environment: &team
    <<: *s3-keys
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_DEFAULT_REGION: us-east-1
    GAMBOL_STORE: s3://gambol/store
    GAMBOL_REPO: ${GAMBOL_REPO:?Name the git address of your workspace.}
    PREFECT_API_URL: http://server:4200/api
    PREFECT_API_AUTH_STRING: &auth ${PREFECT_API_AUTH_STRING:?Choose a user:password.}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: &database ${POSTGRES_PASSWORD:?Choose a password.}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: {test: [CMD, pg_isready, -U, prefect], interval: 5s, retries: 20}

  server:
    <<: *gambol
    command: prefect server start --host 0.0.0.0
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      PREFECT_SERVER_API_AUTH_STRING: *auth
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: *database
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /work/ui
    ports: ["127.0.0.1:4200:4200"]
    volumes: [server:/work]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://localhost:4200/api/health').raise_for_status()"]
      interval: 5s
      retries: 40

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port, which asks for the keys, leaves the container.
    command: server -dir=/data -ip=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0 -volume.max=0 -master.volumeSizeLimitMB=1024
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"]
    volumes: [s3:/data]

  bucket:
    <<: *gambol
    restart: on-failure
    command:
      - python
      - -c
      - import boto3; s3 = boto3.client("s3"); s3.list_buckets()["Buckets"] or s3.create_bucket(Bucket="gambol")
    depends_on: [s3]
    environment: *team

  runs:
    <<: *worker
    command: prefect worker start --type process --pool gambol-cpu --work-queue runs
    volumes: [runs:/work]

  cpu-worker:
    <<: *worker
    command: prefect worker start --type process --pool gambol-cpu --work-queue stages --limit 1
    volumes: [cpu-worker:/work]

  # One of these two serves the GPU pool: `--profile cuda`, or `--profile cpu` on a host with no GPU.
  gpu-worker:
    <<: *worker
    profiles: [cuda]
    image: gambol:cuda
    build: {context: .., dockerfile: infra/Dockerfile, target: cuda}
    command: &gpu prefect worker start --type process --pool gambol-gpu --work-queue stages --limit 1
    gpus: all
    shm_size: 8gb
    volumes: [gpu-worker:/work]

  training-worker:
    <<: *worker
    profiles: [cpu]
    command: *gpu
    volumes: [gpu-worker:/work]

volumes: {postgres: {}, server: {}, s3: {}, runs: {}, cpu-worker: {}, gpu-worker: {}}
