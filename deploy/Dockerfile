# Build it from the top of the repository: docker build -f deploy/Dockerfile -t doorstep .
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source && install -d -o 1000 -g 1000 /config

USER 1000:1000
WORKDIR /config
VOLUME /config
EXPOSE 8750
HEALTHCHECK --interval=1m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8750/healthz', timeout=5)"]
ENTRYPOINT ["doorstep"]
# A container's loopback can't be reached from outside it.
CMD ["watch", "doorstep.yaml", "--host", "0.0.0.0", "--port", "8750"]
