#!/usr/bin/env bash
# Unpacks the libraries that a cross-built piwwbench loads, for "qemu-ARCH -L DIR".
#
#   cross/sysroot.sh arm64|arm DIR
#
# It reads this machine's apt sources into a private state folder, so it needs
# no root and adds no architecture to the system.
set -euo pipefail
# shellcheck source=cross/target.sh
. "$(dirname "$0")/target.sh" "${1:-}"
sysroot=$(realpath -m "${2:?usage: sysroot.sh ARCH DIR}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$sysroot"
touch "$work/status"

apt=(apt-get -qq -o "APT::Architecture=$debarch" -o "APT::Architectures=$debarch" -o "APT::Sandbox::User=$(id -un)"
  -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=1)
# A source that lacks this architecture fails, and the others are enough.
"${apt[@]}" update 2>/dev/null || true
blas=libatlas3-base
"${apt[@]}" install --simulate "$blas" >/dev/null 2>&1 || blas=libopenblas0-serial
"${apt[@]}" install --download-only -y --no-install-recommends \
  libc6 libstdc++6 libatomic1 libpocketsphinx3 libasound2 libpulse0 "$blas" >/dev/null
for deb in "$work"/cache/archives/*.deb; do
  dpkg-deb -x "$deb" "$sysroot"
done

# What update-alternatives and the merged /usr would have provided.
lib=$sysroot/usr/lib/$triplet
for candidate in "$lib"/{lapack,atlas,openblas-serial}/lib{blas,lapack}.so.3; do
  [ ! -e "$candidate" ] || ln -sfr "$candidate" "$lib/"
done
[ -e "$sysroot/lib" ] || ln -s usr/lib "$sysroot/lib"
