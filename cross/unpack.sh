#!/usr/bin/env bash
# Unpacks Debian packages into a folder, without their dependencies or scripts.
#
#   cross/unpack.sh ARCH DIR PACKAGE...
set -euo pipefail
# shellcheck source=cross/target.sh
. "$(dirname "$0")/target.sh" "${1:-}"
dir=$(realpath -m "${2:?usage: unpack.sh ARCH DIR PACKAGE...}")
# shellcheck source=cross/apt.sh
. "$(dirname "$0")/apt.sh"
cd "$work"
"${apt[@]}" download "${@:3}"
mkdir -p "$dir"
for deb in *.deb; do
  dpkg-deb -x "$deb" "$dir"
done
