#!/usr/bin/env bash
# Installs the Debian packages that are missing, with sudo when not root.
#
#   need.sh PACKAGE  FIRST/SECOND  PROGRAM=PACKAGE
#
# FIRST/SECOND takes the first of the two that this release has.
# PROGRAM=PACKAGE does nothing if the program is on the PATH, wherever it came from.
set -euo pipefail

installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian. Make sure that the equivalents of these are installed: $*" >&2
  exit 0
fi

missing=()
for need in "$@"; do
  if [[ $need == *=* ]]; then
    command -v "${need%%=*}" >/dev/null && continue
    need=${need#*=}
  fi
  installed "${need%%/*}" || installed "${need##*/}" || missing+=("$need")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo. As root, run: apt-get install ${missing[*]%%/*}" >&2
    exit 1
  fi
  as_root=(sudo "${as_root[@]}")
fi

echo "Installing ${missing[*]%%/*}, which may take a few minutes" >&2
# One unreachable third-party source must not stop the rest.
"${as_root[@]}" apt-get update -qq || true
packages=()
for need in "${missing[@]}"; do
  if apt-get install --simulate "${need%%/*}" >/dev/null 2>&1; then
    packages+=("${need%%/*}")
  else
    packages+=("${need##*/}")
  fi
done
# Even with -qq, dpkg prints a thousand lines for npm.
if ! log=$("${as_root[@]}" apt-get install -y -qq --no-install-recommends "${packages[@]}" 2>&1 </dev/null); then
  echo "$log" >&2
  exit 1
fi
