# Shiplock with its events in KurrentDB (EventStoreDB) and its views in PostgreSQL. See docs/stores.md.
#   echo "SHIPLOCK_ADMIN_TOKEN=$(openssl rand -hex 32)" > .env
#   docker compose up --build --wait
name: shiplock

services:
  shiplock:
    build: .
    # For the secrets that the configuration file names.
    env_file: [{ path: .env, required: false }]
    environment:
      SHIPLOCK_ADMIN_TOKEN: ${SHIPLOCK_ADMIN_TOKEN:?put a token in .env, for example from openssl rand -hex 32}
      SHIPLOCK_DATABASE_URL: postgres://shiplock:shiplock@postgres:5432/shiplock
      SHIPLOCK_EVENTSTORE_URL: esdb://kurrentdb:2113?tls=false
      # The image's own values, whatever .env says.
      SHIPLOCK_HOST: 0.0.0.0
      SHIPLOCK_PORT: 7400
      SHIPLOCK_DATA_DIR: /data
      SHIPLOCK_CONFIG: ${SHIPLOCK_CONFIG:+/etc/shiplock.yml}
      # These come from .env or the shell, and are unset if neither has them.
      SHIPLOCK_LEASE_SECONDS:
      SHIPLOCK_PUBLISH_RATE:
      SHIPLOCK_LOG_DAYS:
      SHIPLOCK_LOG_LEVEL:
      SHIPLOCK_ORCHESTRATOR_URL:
      SHIPLOCK_ORCHESTRATOR_SECRET:
      SHIPLOCK_WEBHOOK_URLS:
      SHIPLOCK_WEBHOOK_SECRET:
      SHIPLOCK_WEBHOOK_EVENTS:
    volumes:
      # Compose has no optional mount, so an empty file stands in when there is no configuration.
      - type: bind
        source: ${SHIPLOCK_CONFIG:-/dev/null}
        target: /etc/shiplock.yml
        read_only: true
        bind: { create_host_path: false }
    ports:
      - 127.0.0.1:${SHIPLOCK_PORT:-7400}:7400
    networks: [default, stores]
    depends_on:
      kurrentdb: { condition: service_healthy }
      postgres: { condition: service_healthy }
    restart: unless-stopped

  kurrentdb:
    image: ${KURRENTDB_IMAGE:-kurrentplatform/kurrentdb:26.0.3}
    environment:
      KURRENTDB_INSECURE: 'true'
      KURRENTDB_RUN_PROJECTIONS: None
      KURRENTDB_TELEMETRY_OPTOUT: 'true'
    volumes:
      - events:/var/lib/kurrentdb
      - event-store-logs:/var/log/kurrentdb
    networks: [stores]
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']
      interval: 3s
      retries: 40
    restart: unless-stopped

  postgres:
    image: postgres:17.6-alpine
    environment:
      POSTGRES_USER: shiplock
      POSTGRES_PASSWORD: shiplock
    volumes:
      - views:/var/lib/postgresql/data
    networks: [stores]
    healthcheck:
      # Over TCP, because the temporary server of a first start already answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=shiplock]
      interval: 3s
      retries: 40
    restart: unless-stopped

networks:
  # The stores have no secrets to keep others out, so they publish no port and have no route outside.
  stores:
    internal: true

volumes:
  events:
  event-store-logs:
  views:
