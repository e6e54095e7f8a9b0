#!/usr/bin/env bash
# Makes the lossy files here. Another version of an encoder changes the hashes in ../decode/formats_test.go.
set -euo pipefail
cd "$(dirname "$0")"

# Sweeps and bursts of noise call for long and short blocks, and the left channel clips.
encode() {
  sox -R -n -r 48000 -b 16 -c 2 -t wav - synth 1.2 sine 100-7000 pinknoise synth 1.2 square amod 7 square amod 3 2>/dev/null |
    ffmpeg -v error -y -i - -bitexact "$@"
}
encode -ac 1 -b:a 64k mono48.mp3
encode -ar 44100 -q:a 7 stereo44.mp3
encode -ar 16000 -ac 1 -b:a 32k mono16.mp3
encode -ar 8000 -b:a 16k stereo8.mp3
encode -ar 24000 -ac 1 -b:a 32k mono24.mp2
encode -ar 44100 -q:a 0 -page_duration 200000 stereo44.ogg
encode -ar 16000 -ac 1 -page_duration 200000 mono16.ogg
