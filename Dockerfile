# Both stages use glibc: the SQL parser is C, and needs more stack than musl gives a thread.
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /out/pgflat ./cmd/pgflat

FROM debian:trixie-slim
COPY --from=build /out/pgflat /usr/local/bin/pgflat
USER 65532:65532
EXPOSE 5432
ENTRYPOINT ["pgflat"]
# The container's own addresses are not loopback, so the server insists on POSTGRES_PASSWORD.
CMD ["serve", "--memory", "--listen", "0.0.0.0:5432"]
