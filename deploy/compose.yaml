# sujip with PostgreSQL, Redis and Metabase on one machine. docs/deploy.md has the steps.
name: sujip

x-sujip: &sujip
  build:
    context: ..
    target: ${SUJIP_TARGET:-plain}
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  # The folder, not the file: an editor that replaces a mounted file leaves the container with the old one.
  volumes: ["./config:/etc/sujip:ro", "data:/data"]
  env_file: .env
  environment:
    SUJIP_CONFIG: /etc/sujip/sujip.yaml
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  serve:
    <<: *sujip
    command: [serve]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *sujip
    command: [worker]
    # With SUJIP_TARGET=chromium. Docker's own profile forbids the namespaces of Chromium's sandbox.
    # security_opt: ["seccomp=unconfined"]

  loader:
    <<: *sujip
    command: [load, --follow]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${ADMIN_PASSWORD:?set it in .env}
      DB_PASSWORD: ${DB_PASSWORD:?set it in .env}
      METABASE_PASSWORD: ${METABASE_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./init.sql:/docker-entrypoint-initdb.d/init.sql:ro
    healthcheck:
      # By TCP, which the server does not listen on while init.sql runs.
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  metabase:
    image: metabase/metabase:latest
    restart: unless-stopped
    environment:
      MB_DB_TYPE: postgres
      MB_DB_HOST: postgres
      MB_DB_PORT: "5432"
      MB_DB_DBNAME: metabase
      MB_DB_USER: metabase
      MB_DB_PASS: ${METABASE_PASSWORD}
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      postgres: {condition: service_healthy}

volumes:
  data: # what an archive has yet to send
  postgres:
  redis:
