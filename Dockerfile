# Both stages use glibc: the SQL parser is C, and needs more stack than musl gives a thread.
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /out/pgflat ./cmd/pgflat

# The user, the paths and the entrypoint's name are those of PostgreSQL's image.
FROM debian:trixie-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends postgresql-client \
 && rm -rf /var/lib/apt/lists/*
# A new named volume takes the mode of its mount point, which must suit any `user:`. The server makes
# its files private.
RUN groupadd --system --gid 999 postgres \
 && useradd --system --uid 999 --gid 999 --home-dir /var/lib/postgresql --shell /bin/bash postgres \
 && install -d -o postgres -g postgres -m 1777 /var/run/postgresql /var/lib/postgresql \
      /var/lib/postgresql/data /var/lib/postgresql/18 /var/lib/postgresql/18/docker \
 && mkdir /docker-entrypoint-initdb.d \
 && printf '#!/bin/sh\nexec pgflat entrypoint "$@"\n' >/usr/local/bin/docker-entrypoint.sh \
 && chmod +x /usr/local/bin/docker-entrypoint.sh
COPY --from=build /out/pgflat /usr/local/bin/pgflat
ENV PGDATA=/var/lib/postgresql/data LANG=C.UTF-8
VOLUME /var/lib/postgresql
USER 999:999
EXPOSE 5432
# The URL has the port and the user. Its password is cut out, since arguments are public.
HEALTHCHECK --interval=5s --start-period=5m CMD pg_isready --quiet --dbname "$(pgflat url | sed 's/:[^:/]*@/@/')"
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]
