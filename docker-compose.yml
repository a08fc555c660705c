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

volumes:
  data:
