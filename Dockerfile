# Both stages use glibc: the SQL parser is C, and needs more stack than musl gives a thread.
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /out/pgflat ./cmd/pgflat

FROM debian:trixie-slim
COPY --from=build /out/pgflat /usr/local/bin/pgflat
RUN install -d -o 65532 -g 65532 -m 700 /var/lib/pgflat/pgflat-data
WORKDIR /var/lib/pgflat
VOLUME /var/lib/pgflat
USER 65532:65532
EXPOSE 5432
ENTRYPOINT ["pgflat"]
# Without POSTGRES_PASSWORD the first start generates one: see the log, or run `pgflat url` in the container.
CMD ["serve", "--listen", "0.0.0.0:5432"]
