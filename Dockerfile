FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/spanlore \
    && /opt/spanlore/bin/pip install --no-cache-dir --constraint constraints.txt ".[exact,serve]"

FROM python:3.11-slim
COPY --from=build /opt/spanlore /opt/spanlore
ENV PATH=/opt/spanlore/bin:$PATH
RUN useradd --create-home --uid 10001 spanlore
# Kubernetes can tell that a user is not root only from a number.
USER 10001
WORKDIR /home/spanlore
EXPOSE 8000
# The image has no curl. The empty ProxyHandler keeps the check away from any proxy that is set.
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["spanlore", "serve", "--host", "0.0.0.0"]
