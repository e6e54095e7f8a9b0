package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// saveForms writes $1 in the forms that people have, to the folders lossless and lossy.
const saveForms = `
mkdir lossless lossy
sox "$1" in.wav
sox in.wav -n spectrogram -o cover.png

cd lossless
sox ../in.wav 16-bit.wav
sox ../in.wav -b 24 24-bit-extensible.wav
sox ../in.wav -b 24 -t wavpcm 24-bit.wav
sox ../in.wav -b 32 32-bit.wav
sox ../in.wav -e float -b 32 float.wav
sox ../in.wav -e float -b 64 double.wav
sox ../in.wav -c 2 stereo.wav
sox ../in.wav -c 6 six-channels.wav
sox ../in.wav -b 24 -c 2 24-bit-stereo.flac
sox ../in.wav -t raw - | sox -t raw -r 16000 -e signed -b 16 - -t wav - | cat >piped-sox.wav
{ head -c 4 ../in.wav; printf '\44\0\0\0'; head -c 40 ../in.wav | tail -c 32; printf '\0\0\0\0'; tail -c +45 ../in.wav; } >interrupted.wav
flac -s --picture ../cover.png -T TITLE=alexa -o cover.flac ../in.wav
cp ../in.wav UPPER.WAV
cp ../in.wav really-wav.mp3
cp "$1" really-flac.wav
ffmpeg -v error -i ../in.wav -f wav - -write_bext 1 -metadata title=alexa chunks.wav -rf64 always rf64.wav \
  -c:a alac alac.m4a a.aiff >piped-ffmpeg.wav

cd ../lossy
sox -R ../in.wav -b 8 8-bit.wav
sox -R ../in.wav -e mu-law mu-law.wav
sox -R ../in.wav -e a-law a-law.wav
for rate in 11025 22050 44100 48000 96000; do sox -R ../in.wav -r $rate $rate.wav; done
sox -R ../in.wav -r 44100 -c 2 44100.flac
sox -R ../in.wav sox.ogg
ffmpeg -v error -i ../in.wav -b:a 48k 16000.mp3 -ar 48000 -b:a 64k 48000.mp3 -ar 44100 -ac 2 -q:a 4 vbr.MP3 \
  -ar 32000 -write_xing 0 bare.mp3 -ar 44100 -f mp3 really-mp3.wav -ar 48000 -ac 2 48000.ogg -ar 44100 a.m4a a.opus
ffmpeg -v error -i ../in.wav -i ../cover.png -map 0 -map 1 -c:v copy -ar 44100 -write_id3v1 1 -metadata title=alexa cover.mp3
`

func TestEveryFormOfAClipIsDetectedAlike(t *testing.T) {
	testenv.Engines(t, "porcupine")
	for _, program := range []string{"sox", "flac", "ffmpeg"} {
		testenv.Program(t, program)
	}
	original, dir := testenv.Data(t, "data/keywords/alexa/0.flac"), t.TempDir()
	save := exec.CommandContext(t.Context(), "sh", "-ec", saveForms, "sh", original)
	save.Dir = dir
	if out, err := save.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// Porcupine misses the original at its default setting, and at 0.7 only just hears it.
	args := []string{"detect", "--json", "--pad", "1s", "--keyword", "alexa", "--engine", "porcupine:setting=0.9", original}
	forms, err := filepath.Glob(filepath.Join(dir, "loss*", "*"))
	must.OK(t, err)

	seconds := map[string]float64{}
	for line := range bytes.Lines(output(t, append(args, forms...)...)) {
		var r detect.Result
		if must.OK(t, json.Unmarshal(line, &r)); len(r.Detections) == 1 {
			seconds[r.File] = r.Detections[0].Seconds
		}
	}
	want, ok := seconds[original]
	if !ok || len(forms) == 0 {
		t.Fatalf("no single detection in the original, or none of its forms: %v", seconds)
	}
	for _, form := range forms {
		name, tolerance := strings.TrimPrefix(form, dir+string(os.PathSeparator)), 0.0
		if filepath.Dir(name) == "lossy" {
			tolerance = 0.1
		}
		if got, ok := seconds[form]; !ok || math.Abs(got-want) > tolerance {
			t.Errorf("%s: one detection is %v, at %.3f s; want it at %.3f s", name, ok, got, want)
		}
	}
}
