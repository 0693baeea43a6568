# A realm on one machine. docs/installing.md says how to start it.
name: nexus

x-nexus: &nexus
  build: .
  environment:
    NEXUS_PERSISTENCE_CONNECTION_STRING: postgres://nexus@postgres/realm
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    # The port is published on loopback alone. Set up TLS before you open it wider.
    NEXUS_TRUSTED_NETWORK: "true"

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: nexus
      POSTGRES_DB: realm
      POSTGRES_PASSWORD: *password
    # An error's detail quotes the row's values.
    command: [postgres, -c, log_error_verbosity=terse]
    volumes: ["data:/var/lib/postgresql"]
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nexus, --dbname=realm]
      interval: 2s
      start_period: 5m
    stop_grace_period: 1m
    restart: unless-stopped

  migrate:
    <<: *nexus
    command: [migrate]
    depends_on:
      postgres: { condition: service_healthy }

  nexus:
    <<: *nexus
    ports: ["127.0.0.1:7450:7450"]
    depends_on:
      migrate: { condition: service_completed_successfully }
    # Longer than persistence.drain_timeout.
    stop_grace_period: 45s
    restart: unless-stopped

volumes:
  data:
