#!/usr/bin/env bash
# Builds the release archives and their checksums. VERSION, PLATFORMS and DIST override the defaults.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}
dist=${DIST:-dist}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/archives"

for platform in $platforms; do
  os=${platform%/*} arch=${platform#*/}
  name=gkeplan_${version#v}_${os}_$arch
  echo "building $name"
  mkdir "$work/$name"
  cp LICENSE README.md "$work/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
    go build -trimpath -ldflags "-s -w -X main.release=$version" -o "$work/$name/" ./cmd/gkeplan
  (
    cd "$work/$name"
    if [[ $os == windows ]]; then
      zip -q "../archives/$name.zip" -- *
    else
      tar -czf "../archives/$name.tar.gz" -- *
    fi
  )
done

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)
(cd "$work/archives" && "${sha256[@]}" gkeplan_* >checksums.txt)

# Only now is the last build replaced, so a failure leaves it whole.
mkdir -p "$dist"
rm -f "$dist"/gkeplan_*.tar.gz "$dist"/gkeplan_*.zip
mv "$work"/archives/* "$dist"
