# shellcheck shell=bash disable=SC2034
# Sourced with an architecture's name. Sets what Go, Debian and GCC call it.

# From Debian 13 on, /tmp is held in memory. Packages, stages and Go's own files are too large for it.
export TMPDIR=${TMPDIR:-/var/tmp}

case $1 in
  arm64 | aarch64) goarch=arm64 debarch=arm64 triplet=aarch64-linux-gnu ;;
  arm | armhf | armv7) goarch=arm debarch=armhf triplet=arm-linux-gnueabihf ;;
  amd64 | x86_64) goarch=amd64 debarch=amd64 triplet=x86_64-linux-gnu ;;
  *)
    echo "Unknown architecture '$1': choose arm64, arm or amd64." >&2
    exit 2
    ;;
esac
