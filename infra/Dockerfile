# From the repository's root:
#   docker build -f infra/Dockerfile --target cpu -t gambol:cpu .
#   docker build -f infra/Dockerfile --target cuda -t gambol:cuda .
FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 gambol \
    && install --directory --owner gambol /work
RUN pip install --no-cache-dir uv
COPY . /opt/gambol
ENV UV_SYSTEM_PYTHON=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 UV_CONSTRAINT=/opt/gambol/constraints.txt \
    GAMBOL_WORK_DIR=/work/worker XDG_CACHE_HOME=/work/cache PREFECT_HOME=/work/prefect \
    PREFECT_WORKER_QUERY_SECONDS=1 \
    PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE=prefect.server.concurrency.lease_storage.filesystem \
    PREFECT_SERVER_ANALYTICS_ENABLED=false DO_NOT_TRACK=1 DVC_NO_ANALYTICS=1
WORKDIR /work

FROM base AS cuda
# torch's wheel brings the CUDA libraries, so the host needs only the driver and its container toolkit.
RUN uv pip install --torch-backend cu130 /opt/gambol
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 1000
CMD ["gambol", "--help"]

FROM base AS cpu
RUN uv pip install --torch-backend cpu /opt/gambol
USER 1000
CMD ["gambol", "--help"]
