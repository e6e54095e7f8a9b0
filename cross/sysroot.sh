#!/usr/bin/env bash
# Unpacks the libraries that a cross-built piwwbench loads, for "qemu-ARCH -L DIR".
#
#   cross/sysroot.sh arm64|arm|amd64 DIR [PACKAGE...]
set -euo pipefail
# shellcheck source=cross/target.sh
. "$(dirname "$0")/target.sh" "${1:-}"
sysroot=$(realpath -m "${2:?usage: sysroot.sh ARCH DIR}")
# shellcheck source=cross/apt.sh
. "$(dirname "$0")/apt.sh"
mkdir -p "$sysroot"

package=$(dirname "$0")/../internal/scripts/package.sh
"${apt[@]}" install --download-only -y --no-install-recommends \
  libc6 libstdc++6 libatomic1 libpocketsphinx3 libpulse0 "$("$package" alsa)" "$("$package" blas)" "${@:3}" >/dev/null
for deb in "$work"/cache/archives/*.deb; do
  dpkg-deb -x "$deb" "$sysroot"
done

# What update-alternatives and the merged /usr would have provided. The last candidate of a name prevails.
lib=$sysroot/usr/lib/$triplet
for candidate in "$lib"/{blas,lapack,atlas,openblas-serial}/lib{blas.so.3,lapack.so.3,openblas.so.0}; do
  [ ! -e "$candidate" ] || ln -sfr "$candidate" "$lib/"
done
[ -e "$sysroot/lib" ] || ln -s usr/lib "$sysroot/lib"
