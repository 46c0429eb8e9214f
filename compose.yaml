# Two servers and two workers on PostgreSQL. docs/deployment.md has the steps.
name: sayflow

x-sayflow: &sayflow
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s # more than a drain can take
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: {condition: service_healthy}
  environment:
    SAYFLOW_DATABASE_URL: postgresql://sayflow@postgres/sayflow
    PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    SAYFLOW_SECRET_KEY: ${SAYFLOW_SECRET_KEY:?make one with openssl rand -base64 32}
    # Passed on if they are set.
    SAYFLOW_PUBLIC_URL:
    SAYFLOW_ALLOW_HOSTS:
    SAYFLOW_METRICS_TOKEN:
    SAYFLOW_MODEL:
    SAYFLOW_MODEL_TIMEOUT:
    SAYFLOW_EMBEDDINGS:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    ANTHROPIC_API_KEY:
    ANTHROPIC_AUTH_TOKEN:
    ANTHROPIC_BASE_URL:
    GEMINI_API_KEY:
    GEMINI_BASE_URL:
    DEEPSEEK_API_KEY:
    DEEPSEEK_BASE_URL:
    OPENROUTER_API_KEY:
    OPENROUTER_BASE_URL:
    OLLAMA_HOST:

x-server: &server
  <<: *sayflow
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8765/readyz', timeout=5)"]
    interval: 10s
    start_period: 30s

services:
  postgres:
    image: postgres:15-bookworm
    user: postgres
    command: [postgres, -c, max_connections=200]
    restart: unless-stopped
    environment:
      POSTGRES_USER: sayflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sayflow]
      interval: 2s
      retries: 30

  server-1:
    <<: *server
    ports: ["127.0.0.1:8765:8765"]

  server-2:
    <<: *server
    ports: ["127.0.0.1:8766:8765"]

  worker:
    <<: *sayflow
    command: [worker]
    deploy: {replicas: 2}

volumes:
  postgres:
