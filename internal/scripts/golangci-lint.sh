#!/usr/bin/env bash
# Runs a pinned golangci-lint, and installs it into the user's cache on first use.
set -euo pipefail
version=2.12.2
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/piwwbench/golangci-lint-$version
if [ ! -x "$prefix/bin/golangci-lint" ]; then
  # A ready-made build saves several minutes of compiling.
  { command -v micromamba >/dev/null && micromamba create -q -y -p "$prefix" -c conda-forge "golangci-lint=$version"; } ||
    GOBIN=$prefix/bin TMPDIR=${TMPDIR:-/var/tmp} go install -p "$("$(dirname "$0")/jobs.sh")" "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
# Its cache holds absolute paths, so one that two checkouts share reports the other's files.
GOLANGCI_LINT_CACHE=$(realpath "$(dirname "$0")/../..")/build/lint-cache
export GOLANGCI_LINT_CACHE
exec "$prefix/bin/golangci-lint" "$@"
