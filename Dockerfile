FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
# The wheel's build hook makes the page with Node.
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin
WORKDIR /source
COPY . .
RUN python -m venv /opt/sayflow && /opt/sayflow/bin/pip install --no-cache-dir ".[postgres,mcp]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home sayflow && install -d -o sayflow -m 700 /data
COPY --from=build /opt/sayflow /opt/sayflow
ENV PATH=/opt/sayflow/bin:$PATH SAYFLOW_DATA=/data
USER 10001
WORKDIR /home/sayflow
VOLUME /data
EXPOSE 8765
ENTRYPOINT ["sayflow"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
