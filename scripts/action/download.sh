#!/usr/bin/env bash
# Puts the release of the action's ref into the tool cache, and sets the output binary. If the ref has
# no release for this system, it sets the output source-key, which names the source to build.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
source "$GITHUB_ACTION_PATH/scripts/action/common.sh"

home=${GITHUB_SERVER_URL:-https://github.com}/$ACTION_REPOSITORY
release_tag='^v[0-9]+[.][0-9]+[.][0-9]+$'

# Prints the release tag at the commit of the ref, which may be a major tag, a branch or a commit's ID.
tag_of_ref() {
  if [[ $ACTION_REF =~ $release_tag ]]; then
    echo "$ACTION_REF"
    return
  fi
  # It runs outside the checkout, whose config holds the job's credentials.
  (cd "$RUNNER_TEMP" && GIT_TERMINAL_PROMPT=0 git ls-remote --heads --tags "$home.git") |
    awk -v ref="$ACTION_REF" -v release="$release_tag" '
      { name = $2; sub(/^refs\/(heads|tags)\//, "", name); sub(/\^[{][}]$/, "", name); commit[name] = $1 }
      $2 ~ /^refs\/tags\// && name ~ release { tags[name] }
      END {
        wanted = (ref in commit) ? commit[ref] : ref
        for (tag in tags) if (commit[tag] == wanted) { print tag; exit }
      }'
}

leave_to_build() {
  echo "$1, so gkeplan is built from source"
  local digest
  digest=$(cd "$GITHUB_ACTION_PATH" && find go.mod go.sum cmd fn internal rules -type f -exec cksum {} + | LC_ALL=C sort | sha256)
  set_output source-key "$digest"
  exit 0
}

# Enterprise Server runs an action of github.com without having its releases. Only the project's own are looked
# for there, since another name may be a stranger's.
has_releases() {
  local found
  found=$(tag_of_ref) && [[ -n $found ]] && download "$home/releases/download/$found/checksums.txt" "$checksums"
}

[[ -n $ACTION_REF && -n $ACTION_REPOSITORY ]] || leave_to_build "The action is a local folder"
checksums=$RUNNER_TEMP/gkeplan-checksums.txt
public=${GKEPLAN_PUBLIC_SERVER:-https://github.com}/gkeplan/gkeplan
if [[ $ACTION_REPOSITORY == gkeplan/gkeplan && $home != "$public" ]] && ! has_releases; then
  home=$public
fi
tag=$(tag_of_ref) || leave_to_build "The action's tags cannot be listed"
[[ -n $tag ]] || leave_to_build "$ACTION_REF is not a release"

dir=$tool_cache/${ACTION_REPOSITORY//\//-}/${tag#v}/$arch
if [[ ! -f $dir.complete ]]; then
  assets=$home/releases/download/$tag
  archive=gkeplan_${tag#v}_${os}_$arch.$archive_type
  download "$assets/checksums.txt" "$checksums" || leave_to_build "$tag has no release"
  grep -Eq '^[0-9a-f]{64} ' "$checksums" || fail "$assets/checksums.txt holds no checksums"
  checksum=$(awk -v name="$archive" '$2 == name { print $1 }' "$checksums")
  [[ -n $checksum ]] || leave_to_build "$tag has no release for $os/$arch"
  install_archive "$assets/$archive" "$checksum" "$dir"
fi
echo "Using gkeplan $tag"
set_output binary "$dir/gkeplan$exe"
