FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X github.com/nexus/nexus/cmd.release=$VERSION" -o /nexus .

# `nexus backup`, `restore` and `dev` run PostgreSQL's own programs.
FROM postgres:18
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /nexus /usr/local/bin/nexus
USER postgres
WORKDIR /var/lib/postgresql
# nexus will not serve on this address until it is given TLS, or NEXUS_TRUSTED_NETWORK=true.
ENV NEXUS_LISTEN=:7450
EXPOSE 7450
STOPSIGNAL SIGTERM
ENTRYPOINT ["nexus"]
CMD ["serve"]
