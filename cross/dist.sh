#!/usr/bin/env bash
# Builds a .deb and a tarball for each architecture, and writes DIR/SHA256SUMS and DIR/VERSION.
#
#   cross/dist.sh DIR VERSION ARCH...
#
# An empty VERSION is taken from git. $MAINTAINER is the .deb's "NAME <ADDRESS>".
# No engine goes into these: see engines.sh.
set -euo pipefail
umask 022
dist=$(realpath -m "${1:?usage: dist.sh DIR VERSION ARCH...}")
: "${3:?usage: dist.sh DIR VERSION ARCH...}"
cd "$(dirname "$0")/.."
# shellcheck source=cross/archive.sh
. cross/archive.sh
for arch in "${@:3}"; do
  # shellcheck source=cross/target.sh
  . cross/target.sh "$arch"
done
VERSION=$(cross/version.sh "$2")
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
MAINTAINER=${MAINTAINER:-The piwwbench project <piwwbench@example.invalid>}
export VERSION SOURCE_DATE_EPOCH MAINTAINER
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"

# "go tool" has no -p, and runs as many compilers as GOMAXPROCS says.
nfpm=$(GOMAXPROCS=$(internal/scripts/jobs.sh) go -C cross/tools tool -n nfpm)
# This machine's binary writes the completions for all.
host=$(go env GOHOSTARCH)
cross/build.sh "$host" "$work/$host"

for arch in "${@:3}"; do
  # shellcheck source=cross/target.sh
  . cross/target.sh "$arch"
  [ -e "$work/$goarch" ] || cross/build.sh "$goarch" "$work/$goarch"

  name=piwwbench_${VERSION}_linux_$debarch
  stage=$work/$name
  install -D "$work/$goarch" "$stage/piwwbench"
  install -m 644 -t "$stage" LICENSE README.md systemd/piwwbench.{service,yml}
  install -m 644 -Dt "$stage/docs" docs/*.md docs/*.png
  install -Dt "$stage/plugins" engines/exec/plugins/*.py
  cross/notices.sh "$goarch" >"$stage/THIRD-PARTY-NOTICES"
  mkdir -p "$stage/completions"
  for shell in bash zsh fish; do
    "$work/$host" completion $shell >"$stage/completions/piwwbench.$shell"
  done
  archive "$dist/$name.tar.gz" "$SOURCE_DATE_EPOCH" "$work" "$name"

  cp -r cross/deb "$stage/"
  glibc=$(readelf --version-info "$stage/piwwbench" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
  (cd "$stage" && DEBARCH=$debarch GLIBC=$glibc "$nfpm" package --config deb/nfpm.yml --target "$work/package.deb" >/dev/null)
  mv "$work/package.deb" "$dist/piwwbench_${VERSION}_$debarch.deb"
  echo "Built $dist/piwwbench_${VERSION}_$debarch.deb and $name.tar.gz" >&2
done

cd "$dist"
sha256sum piwwbench_*.deb piwwbench_*.tar.gz >SHA256SUMS
echo "$VERSION" >VERSION
