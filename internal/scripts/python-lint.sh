#!/usr/bin/env bash
# Runs ruff and mypy --strict on the project's Python, and installs them on first use.
set -euo pipefail
cd "$(dirname "$0")/../.."
version=0.16.9
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/piwwbench/ruff-$version
if [ ! -x "$prefix/bin/ruff" ]; then
  # Debian has no ruff.
  { command -v micromamba >/dev/null && micromamba create -q -y -p "$prefix" -c conda-forge "ruff=$version"; } || {
    internal/scripts/need.sh python3-venv
    python3 -m venv "$prefix"
    "$prefix/bin/pip" install -q "ruff==$version"
  }
fi
internal/scripts/need.sh mypy=mypy

mapfile -t all < <(find . \( -path ./build -o -path ./bin -o -path './.*' \) -prune -o -name '*.py' -print)
mapfile -t typed < <(printf '%s\n' "${all[@]}" | grep -v /testdata/)
"$prefix/bin/ruff" check --no-cache --target-version py310 --select E,F,W,I,B,UP "${all[@]}"
"$prefix/bin/ruff" format --no-cache --diff "${all[@]}"
mypy --strict --cache-dir build/mypy-cache "${typed[@]}"
