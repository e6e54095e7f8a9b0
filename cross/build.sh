#!/usr/bin/env bash
# Builds piwwbench with cgo for another architecture.
#
#   cross/build.sh arm64|arm|amd64 [OUTPUT]
#
# The binary needs the glibc of the build machine or a newer one.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=cross/target.sh
. "$here/target.sh" "${1:-}"
output=$(realpath -m "${2:-$here/../bin/linux-$goarch/piwwbench}")

"$here/../internal/scripts/need.sh" "$triplet-g++=g++-${triplet/_/-}"
cd "$here/.."
cross/go.sh "$goarch" build -trimpath \
  -ldflags="-s -w -X github.com/piwwbench/piwwbench/internal/version.stamped=${VERSION:-}" \
  -o "$output" ./cmd/piwwbench
echo "Built $output" >&2
