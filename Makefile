.PHONY: build test lint docs releases bench dist

# kustomize imports package plugin, which with cgo adds 16 MB to the binary.
export CGO_ENABLED := 0

build:
	go build -o bin/gkeplan ./cmd/gkeplan

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run

# Rewrites the generated pages, the command output in the docs, and the list of the interface.
docs:
	go test ./rules ./cmd/gkeplan -run 'Reference|Docs|ReleasedInterfaces' -update

# Rewrites the table of the Google provider's releases. Needs micromamba, and GOOGLE and GOOGLE_BETA set to Git clones of the
# two providers. What each real provider says is kept in RELEASES_CACHE, so only the first run is slow.
GOOGLE ?= ../terraform-provider-google
GOOGLE_BETA ?= ../terraform-provider-google-beta
RELEASES_CACHE ?= $(HOME)/.cache/gkeplan-releases
releases:
	go run ./internal/tf/releases/generate -google $(GOOGLE) -google-beta $(GOOGLE_BETA) -cache $(RELEASES_CACHE) \
		-output internal/tf/releases/table.txt

# Needs kubeconform and helm on PATH, and SCHEMAS set to a folder with the two CRDs as JSON Schema.
SCHEMAS ?= ../shared/public/config-connector-1.155/schemas
bench: build
	GKEPLAN_BINARY=$(abspath bin/gkeplan) GKEPLAN_SCHEMAS=$(abspath $(SCHEMAS)) \
		go test ./internal/tests/bench -run '^$$' -bench 'Against|Growth' -benchtime 1x -timeout 30m

# Needs GoReleaser, and Syft for the SBOMs. PLATFORMS, VERSION and DIST override the defaults.
VERSION ?= $(shell git describe --tags --match 'v*.*.*' --always --dirty 2>/dev/null || echo dev)
DIST ?= dist
dist:
	VERSION=$(VERSION) goreleaser release --snapshot --clean --skip=docker $(if $(shell command -v syft),,--skip=sbom)
	[ dist -ef "$(DIST)" ] || { mkdir -p "$(DIST)" && find dist -maxdepth 1 -type f \( -name 'gkeplan_*' -o -name checksums.txt \) -exec cp {} "$(DIST)" \;; }
