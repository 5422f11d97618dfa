#!/usr/bin/env bash
# Builds the action's own source. Nothing that it sets outlasts the step, which actions/setup-go cannot
# promise, and the job's settings for its own builds do not apply.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
source "$GITHUB_ACTION_PATH/scripts/action/common.sh"
cd "$GITHUB_ACTION_PATH"

unset GOAMD64 GOARM64 GOEXPERIMENT GOROOT
export CGO_ENABLED=0 GOOS=$os GOARCH=$arch GOFLAGS='-buildvcs=false -trimpath' GO111MODULE=on GOWORK=off
export GOCACHE=$RUNNER_TEMP/gkeplan-go/build GOMODCACHE=$RUNNER_TEMP/gkeplan-go/modules

install_go() {
  local version url dir
  version=$(awk '$1 == "go" { print $2 }' go.mod)
  dir=$tool_cache/gkeplan-go/$version/$arch
  if [[ ! -f $dir.complete ]]; then
    url=${GKEPLAN_GO_MIRROR:-https://dl.google.com/go}/go$version.$os-$arch.$archive_type
    download "$url.sha256" "$RUNNER_TEMP/gkeplan-go.sha256" || fail "there is no Go $version for $os/$arch: set the input binary"
    install_archive "$url" "$(cut -d ' ' -f 1 <"$RUNNER_TEMP/gkeplan-go.sha256")" "$dir"
  fi
  go=$dir/go/bin/go
}

# From 1.21 on, any Go knows GOTOOLCHAIN, and fetches the release that go.mod needs.
go=go
[[ -n $(cd / && GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null) ]] || install_go
GOTOOLCHAIN=auto "$go" build -modcacherw -o "$RUNNER_TEMP/gkeplan-bin/" ./cmd/gkeplan
