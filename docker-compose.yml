# docker compose up --detach
# docker compose exec app cat secrets/booksapi_token     the token that callers send
# docker compose cp book.epub app:/booksapi/library/inbox/

services:
  secrets:
    build: .
    restart: "no"
    healthcheck:
      disable: true
    volumes:
      - secrets:/booksapi/secrets
    command:
      - sh
      - -ec
      - |
        cd /booksapi/secrets
        for name in postgres_password booksapi_token; do
          test -s $$name || python -c 'import secrets; print(secrets.token_hex(24))' > $$name
        done
        echo "postgresql://booksapi:$$(cat postgres_password)@postgres:5432/booksapi" > booksapi_database_url

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    depends_on:
      secrets:
        condition: service_completed_successfully
    environment:
      POSTGRES_USER: booksapi
      POSTGRES_DB: booksapi
      POSTGRES_PASSWORD_FILE: /run/booksapi/postgres_password
    volumes:
      - secrets:/run/booksapi:ro
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=booksapi]
      interval: 3s
      retries: 40

  app:
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      postgres:
        condition: service_healthy
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - secrets:/booksapi/secrets:ro
      - library:/booksapi/library
      - cache:/booksapi/cache

volumes:
  secrets:
  database:
  library:
  cache:
