#!/usr/bin/env bash
# Makes sure that the go command can build this module, or says in one line where to get one that can.
#
# From version 1.21, Go downloads the toolchain that go.mod asks for. Debian 13 has such a Go, and Debian 12 does not.
set -euo pipefail
cd "$(dirname "$0")/../.."
wanted=$(sed -n 's/^go //p' go.mod)
first_to_download=1.21

# at_least VERSION LEAST
at_least() { printf '%s\n' "$2" "$1" | sort --check=quiet --version-sort; }

give_up() {
  echo "piwwbench needs Go ${wanted%.0}, and $1: get it from https://go.dev/dl/ and put its bin folder first on your PATH." >&2
  exit 1
}

if ! command -v go >/dev/null; then
  package=$(internal/scripts/package.sh go)
  [ -n "$package" ] || give_up "there is no go command"
  internal/scripts/need.sh "$package" ca-certificates
fi

installed=$(GOTOOLCHAIN=local go version | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)
if at_least "$installed" "$wanted"; then
  exit 0
fi
at_least "$installed" $first_to_download || give_up "this machine has $installed"
# The reason for a failure is the last line, after the one that announces the download.
if ! log=$(go version 2>&1); then
  give_up "Go $installed could not download it (${log##*$'\n'})"
fi
# With GOTOOLCHAIN=local, the command succeeds and downloads nothing.
[[ $log != *"go version go$installed "* ]] || give_up "GOTOOLCHAIN keeps Go $installed from downloading it"
