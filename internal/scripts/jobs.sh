#!/usr/bin/env bash
# Prints how many compilers may run at once: one for each core, as far as the free memory goes.
#
# Tests name another file in $MEMINFO_FILE.
set -euo pipefail
# Compiling miniaudio takes up to 680 MB, and linking 385 MB.
job_kb=$((700 * 1024))
free_kb=$(sed -n 's/^MemAvailable: *\([0-9]*\) kB/\1/p' "${MEMINFO_FILE:-/proc/meminfo}")
cores=$(nproc)
jobs=$((free_kb / job_kb))
echo $((jobs < 1 ? 1 : jobs > cores ? cores : jobs))
