#!/usr/bin/env bash
# Prepares engines for a machine that has no compiler, npm or internet, as an archive
# to unpack in its PIWWBENCH_HOME. Their licences do not let you pass it on.
#
#   [FROM="DIR..."] cross/engines.sh PIWWBENCH ARCH OUTPUT ENGINE...
#
# Each engine is looked for in the folders of FROM, and then downloaded. One that
# cannot be had is named and left out.
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)
: "${4:?usage: engines.sh PIWWBENCH ARCH OUTPUT ENGINE...}"
piwwbench=$1 output=$3
# shellcheck source=cross/target.sh
. "$here/target.sh" "$2"
# shellcheck source=cross/archive.sh
. "$here/archive.sh"
read -ra folders <<<"${FROM:-}"
for folder in "${folders[@]}"; do
  [ -d "$folder" ] || { echo "FROM: $folder is not a folder." >&2 && exit 2; }
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The tests' engines come from the same downloads.
downloads=$here/../build/home/downloads
engines=$work/engines/$goarch
mkdir -p "$downloads" "$engines" "$(dirname "$output")"
ln -s "$downloads" "$work/downloads"

install_engine() { PIWWBENCH_HOME=$work "$piwwbench" engines install --arch "$goarch" "$@" >"$work/log" 2>&1; }

# prepare succeeds if the engine's folder is there, even when this machine lacks the BLAS to load it.
prepare() {
  local folder status=0
  [ "$1" != pocketsphinx ] || mkdir -p "$engines/$1"
  [ "$1" != snowboy ] || "$here/../internal/scripts/need.sh" "$triplet-g++=g++-${triplet/_/-}"
  for folder in "${folders[@]}"; do
    [ -d "$engines/$1" ] || install_engine --from "$folder" "$1" || true
  done
  [ -d "$engines/$1" ] || install_engine "$1" || status=$?
  if [ $status = 2 ]; then
    cat "$work/log" >&2
    exit 2
  fi
  [ -d "$engines/$1" ]
}

missing=()
for engine in "${@:4}"; do
  if ! prepare "$engine"; then
    cat "$work/log" >&2
    missing+=("$engine")
  elif [[ $engine =~ ^(pocketsphinx|snowboy)$ ]]; then
    "$here/libraries.sh" "$goarch" "$here/../build/debian-$goarch" "$engines/$engine"
  fi
done

mapfile -t members < <(cd "$work" && find "engines/$goarch" -mindepth 1 -maxdepth 1 | LC_ALL=C sort)
if [ ${#members[@]} = 0 ]; then
  echo "No engine could be prepared for $debarch." >&2
  exit 1
fi
archive "$output" 946684800 "$work" engines
echo "Built $output with ${members[*]##*/}. It is not for redistribution." >&2
[ ${#missing[@]} = 0 ] || echo "Left out for $debarch: ${missing[*]}. FROM=DIR names a folder of files that you have downloaded." >&2
