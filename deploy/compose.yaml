# LangGraph's own server. From the checkout: docker compose --env-file .env -f deploy/compose.yaml up --build
name: deepthink

services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: ../.env
    environment:
      DEEPTHINK_SERVER_KEYS: ${DEEPTHINK_SERVER_KEYS:?set it to NAME:KEY,NAME:KEY}
      LANGGRAPH_CLOUD_LICENSE_KEY: ${LANGGRAPH_CLOUD_LICENSE_KEY:?this server needs a licence key}
      DATABASE_URI: postgres://postgres:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres:5432/postgres?sslmode=disable
      REDIS_URI: redis://redis:6379
    ports:
      - 127.0.0.1:8123:8000 # for a TLS proxy on this host
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    restart: unless-stopped

  postgres:
    image: postgres:16
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - threads:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U postgres
      interval: 5s
      retries: 12
    restart: unless-stopped

  redis:
    image: redis:7
    healthcheck:
      test: redis-cli ping
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  threads:
