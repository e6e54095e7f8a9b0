#!/usr/bin/env bash
# Makes the files under data/. Needs Debian's flite, espeak-ng, sox and flac.
# The output is the same on every run with the same versions of those.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf data
mkdir -p data/{positives,background,noise,enroll,listener}

pack() { flac --silent --best --no-padding --no-seektable --output-name "data/$1.flac" "$work/out.wav"; }

# say NAME VOICE PACE TEXT. A voice is flite's unless it starts with "en".
# PACE is the length as a percentage of the voice's usual one.
say() {
  case $2 in
    en*) espeak-ng -v "$2" -s $((16000 / $3)) -w "$work/in.wav" "$4" ;;
    *) flite -voice "$2" --setf duration_stretch="$(($3 / 100)).$(printf %02d $(($3 % 100)))" -t "$4" -o "$work/in.wav" ;;
  esac
  sox -R -D "$work/in.wav" -r 16000 -c 1 -b 16 "$work/out.wav" gain -6 rate 16000 gain -n -9 pad 0.05 0.1
  pack "$1"
}

# The template engine's recordings share no voice with the positives.
for voice in kal16 rms en-us+m2 en-gb+f1; do
  say "enroll/${voice/+/-}" "$voice" 105 "Alexa"
done

for voice in slt awb en-us en-us+f3 en-us+m3 en-gb-x-rp+f4; do
  say "positives/${voice/+/-}-quick" "$voice" 95 "Alexa"
  say "positives/${voice/+/-}-asking" "$voice" 110 "Alexa?"
  say "positives/${voice/+/-}-slow" "$voice" 125 "Alexa."
done

voices=(slt en-us awb en-us+f3 rms en-gb+m3 kal16)
n=0
while read -r sentence; do
  say "$(printf 'background/%02d' "$n")" "${voices[n % ${#voices[@]}]}" 100 "$sentence"
  n=$((n + 1))
done <<'SENTENCES'
Alex is bringing the ladder back on Thursday.
The kettle takes longer to boil since we moved it.
We parked a Lexus next to the bakery by mistake.
Please leave the blue folder on the kitchen table.
The club will elect a new treasurer in the spring.
Rain is expected over the hills before midnight.
Alexander keeps his bicycle in the hallway.
Relax a little, the train is not due for an hour.
Two of the tomato plants have outgrown their pots.
Nobody could remember where the spare key was hidden.
I collect some stamps, but only the triangular ones.
The electrician wants to look at the fuse box again.
Turn left at the library and follow the canal.
Is there an extra blanket in the cupboard upstairs?
Alex and I painted the fence last weekend.
A lecture on glaciers starts at half past seven.
The dog has buried another sock under the hedge.
SENTENCES

# For the listener scenarios.
say listener/wake rms 115 "Alexa"
say listener/command rms 110 "What time is it in London?"

sox -R -D -n -r 16000 -c 1 -b 16 "$work/out.wav" synth 6 pinknoise gain -26
pack noise/hiss
sox -R -D -n -r 16000 -c 1 -b 16 "$work/out.wav" synth 6 brownnoise synth 6 sine mix 100 tremolo 3 50 gain -26
pack noise/machine
