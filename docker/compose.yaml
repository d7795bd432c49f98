# A desk on PostgreSQL and Redis, with one service for each part. See docs/deployment.md.
name: hinomi

x-part: &part
  image: hinomi
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [.env] # any of docs/settings.md
  environment:
    DATABASE_URL: postgres://hinomi:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres/hinomi
    HINOMI_SECRET_KEY: ${HINOMI_SECRET_KEY:?set it in docker/.env, from `openssl rand -hex 32`}
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-check: &check { interval: 1m, timeout: 30s, start_period: 2m }

services:
  web:
    <<: *part
    build: { context: .., dockerfile: docker/Dockerfile }
    command: [part, web, --host=0.0.0.0]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
  scoring:
    <<: *part
    command: [part, scoring]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, scoring] }
    scale: ${SCORING_WORKERS:-2}
  grouping:
    <<: *part
    command: [part, grouping]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, grouping] }
  training:
    <<: *part
    command: [part, training]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, training] }
  scheduler:
    <<: *part
    command: [part, scheduler]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, scheduler] }
  alerts:
    <<: *part
    command: [part, alerts]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, alerts] }
  live:
    <<: *part
    command: [part, live]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, live] }
  imports:
    <<: *part
    command: [part, imports]
    healthcheck: { <<: *check, test: [CMD, hinomi, alive, imports] }

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: hinomi
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C.UTF-8
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image opens only once the database has been created.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hinomi]
      interval: 5s
      start_period: 1m
  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    # It holds only nudges and rate counts, so it keeps nothing on disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  database:

networks:
  default:
    ipam:
      # Fixed, so that HINOMI_PROXIES can name the gateway, from which a proxy on the host arrives.
      config: [{ subnet: 172.30.99.0/24, gateway: 172.30.99.1 }]
