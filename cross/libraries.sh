#!/usr/bin/env bash
# Copies what PocketSphinx and Snowboy need from Debian into their folders, where they
# look before they try the system.
#
#   cross/libraries.sh ARCH DIR ENGINE...
#
# DIR keeps the unpacked packages for the next time. ENGINE is an engine's folder.
set -euo pipefail
# shellcheck source=cross/target.sh
. "$(dirname "$0")/target.sh" "${1:-}"
root=${2:?usage: libraries.sh ARCH DIR ENGINE...}
lib=$root/usr/lib/$triplet

if [ ! "$root/.done" -nt "$(dirname "$0")/sysroot.sh" ]; then
  rm -rf "$root"
  "$(dirname "$0")/sysroot.sh" "$goarch" "$root" pocketsphinx-en-us
  touch "$root/.done"
fi

# take SONAME FOLDER copies a library and those it needs. Each keeps its real name
# behind a link, because that tells which BLAS it is.
take() {
  local real needed
  case $1 in
    # Every Debian has these, and they must be the ones that the rest of the process uses.
    ld-linux* | libc.so* | libm.so* | libdl.so* | libpthread.so* | libgcc_s.so* | libstdc++.so*) return ;;
  esac
  [ ! -e "$2/$1" ] || return 0
  real=$(realpath -e --relative-to="$lib" "$lib/$1")
  install -m 644 -D "$lib/$real" "$2/$real"
  [ "$real" = "$1" ] || ln -s "$real" "$2/$1"
  for needed in $(LC_ALL=C readelf -d "$lib/$real" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
    take "$needed" "$2"
  done
}

for engine in "${@:3}"; do
  case ${engine##*/} in
    pocketsphinx)
      take libpocketsphinx.so.3 "$engine/lib"
      mkdir -p "$engine/model"
      cp -rL "$root"/usr/share/pocketsphinx/model/en-us/{en-us,cmudict-en-us.dict,en-us.lm.bin} "$engine/model/"
      ;;
    snowboy) take libblas.so.3 "$engine/lib" ;;
  esac
done
