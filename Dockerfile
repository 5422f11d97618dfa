ARG GO_IMAGE=golang:1.26
ARG GIT_IMAGE=alpine:3.22

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /gkeplan ./cmd/gkeplan

# --target git is for the pre-commit hook, and for any plan against a revision.
FROM $GIT_IMAGE AS git
RUN apk add --no-cache git && git config --system safe.directory /src
COPY --from=build /gkeplan /usr/local/bin/gkeplan
USER 65534:65534
WORKDIR /src
ENTRYPOINT ["/usr/local/bin/gkeplan"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# kpt runs a function with --user nobody, so the name must resolve.
COPY --from=build /etc/passwd /etc/group /etc/
COPY --from=build /gkeplan /gkeplan
USER 65534:65534
# With no arguments and a piped standard input, gkeplan is the KRM function.
ENTRYPOINT ["/gkeplan"]
