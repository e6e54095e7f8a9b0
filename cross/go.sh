#!/usr/bin/env bash
# Runs the go command with cgo for an architecture, and the flags that piwwbench needs there.
#
#   cross/go.sh arm64|arm|amd64 ARGUMENT...
#
# arm is ARMv7 with NEON and hardware floating point, which Debian calls armhf.
set -euo pipefail
# shellcheck source=cross/target.sh
. "$(dirname "$0")/target.sh" "${1:-}"
# The user's own flags come last, and so prevail.
GOFLAGS="-p=$("$(dirname "$0")/../internal/scripts/jobs.sh") $(go env GOFLAGS)"
export GOFLAGS
export CGO_ENABLED=1 GOOS=linux GOARCH=$goarch GOARM=7
[ "$goarch" = "$(go env GOHOSTARCH)" ] || export CC=$triplet-gcc

# Without fused multiply-adds, MP3 and Vorbis decode to the same samples as on x86-64.
if [ "$goarch" != amd64 ]; then
  export CGO_CFLAGS='-O2 -g -ffp-contract=off -DMA_DR_MP3_FLOAT_OUTPUT'
  GOFLAGS+=' -gcflags=github.com/jfreymuth/vorbis=-d=fmahash=qn'
  [ "$goarch" != arm ] || CGO_CFLAGS+=' -mfpu=neon'
fi
exec go "${@:2}"
