# From the repository's root: docker build -f deploy/Dockerfile -t lacis .
FROM python:3.11-slim

# Vector sums differ between CPU targets, so every container uses one, whatever its host. On Arm, use "generic".
ARG CPU=x86-64-v3
ENV NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/var/cache/lacis

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
COPY services /source/services
COPY workers /source/workers
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source
RUN useradd --uid 10001 --create-home lacis && install -d -o lacis /var/cache/lacis

USER 10001
RUN python -c "from lacis_worker.app import load_kernels; load_kernels()"
ENTRYPOINT ["lacis"]
CMD ["--help"]
