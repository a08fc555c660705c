services:
  pgflat:
    build: .
    environment:
      POSTGRES_USER: ${POSTGRES_USER:-postgres}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
      POSTGRES_DB: ${POSTGRES_DB:-}
    ports:
      - "127.0.0.1:${PGFLAT_PORT:-5432}:5432"
    volumes:
      - data:/var/lib/postgresql

  # POSTGRES_PASSWORD=… docker compose up coordinator: see docs/scaling.md.
  coordinator:
    profiles: [sharded]
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
      POSTGRES_INITDB_ARGS: --locale=C.UTF-8
    ports:
      - "127.0.0.1:${COORDINATOR_PORT:-5433}:5432"
    volumes:
      - coordinator:/var/lib/postgresql
      - ./examples/sharding/coordinator.sql:/docker-entrypoint-initdb.d/1-coordinator.sql:ro
      - ./examples/sharding/compose.sql:/docker-entrypoint-initdb.d/2-compose.sql:ro
    depends_on:
      shard0: {condition: service_healthy}
      shard1: {condition: service_healthy}

  shard0: &shard
    profiles: [sharded]
    build: .
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - shard0:/var/lib/postgresql
      - &schema ./examples/sharding/shard.sql:/docker-entrypoint-initdb.d/shard.sql:ro

  shard1:
    <<: *shard
    volumes:
      - shard1:/var/lib/postgresql
      - *schema

volumes:
  data:
  coordinator:
  shard0:
  shard1:
