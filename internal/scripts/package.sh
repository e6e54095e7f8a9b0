#!/usr/bin/env bash
# Prints the Debian packages that provide something on this release, for what differs between releases.
#
#   package.sh alsa|blas|go|prometheus
#
# internal/native makes the same choices for the program's messages. Tests name another file in $DEBIAN_VERSION_FILE.
set -euo pipefail
release=$(cat "${DEBIAN_VERSION_FILE:-/etc/debian_version}" 2>/dev/null) || release=

case $release in
  11* | 12* | bullseye* | bookworm*)
    # Their own Go is too old to download a newer one.
    declare -A packages=([alsa]=libasound2 [blas]=libatlas3-base [go]='' [prometheus]=prometheus)
    ;;
  *)
    # libatlas3-base still exists, but only leads to the reference BLAS, on which Snowboy is five times slower.
    declare -A packages=([alsa]=libasound2t64 [blas]=libopenblas0-serial [go]=golang-go [prometheus]='prometheus promtool')
    ;;
esac
# Another distribution has no apt to install Go with.
[ -n "$release" ] || packages[go]=
echo "${packages[${1:?usage: package.sh alsa|blas|go|prometheus}]}"
