package decode_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// shortStretches makes a file of half a minute a long one.
func shortStretches(t *testing.T) {
	whole, length := *decode.MaxWhole, *decode.StretchLength
	t.Cleanup(func() { *decode.MaxWhole, *decode.StretchLength = whole, length })
	*decode.MaxWhole = time.Second
	*decode.StretchLength = 6 << 16
}

// logFFmpeg returns a function that lists the arguments of each run of ffmpeg so far.
func logFFmpeg(t *testing.T) func() []string {
	log := filepath.Join(t.TempDir(), "log")
	script(t, fmt.Sprintf(`echo "$*" >>%s; exec %s "$@"`, log, testenv.Program(t, "ffmpeg")))
	return func() []string { return slices.Collect(strings.Lines(string(must.Read(t, log)))) }
}

func readPart(t *testing.T, path string, from int64, n int) []int16 {
	t.Helper()
	dec, err := audio.Open(path)
	must.OK(t, err)
	defer dec.Close()
	must.OK(t, dec.SeekSample(from))
	samples, err := audio.Append(nil, dec, n)
	must.OK(t, err)
	return samples
}

// babble is half a minute of a gliding tone and hiss, with pauses.
func babble() []byte {
	samples := hiss(30 * audio.SampleRate)
	for i := range samples {
		at := float64(i) / audio.SampleRate
		voice := 6000*math.Sin(2000*at+300*math.Sin(3*at)+10*at*at) + float64(samples[i])/20
		samples[i] = int16(voice * max(0, math.Sin(2.3*at)+0.5))
	}
	return wavOf(audio.SampleRate, samples)
}

// joinedTwice copies a file's packets twice over, which leaves a step in the timestamps.
func joinedTwice(t *testing.T, path string) string {
	list, joined := path+".txt", filepath.Join(filepath.Dir(path), "joined"+filepath.Ext(path))
	must.OK(t, os.WriteFile(list, fmt.Appendf(nil, "file '%s'\nduration 33\nfile '%[1]s'\n", path), 0o644))
	must.OK(t, exec.Command("ffmpeg", "-f", "concat", "-safe", "0", "-i", list, "-c", "copy", joined).Run())
	return joined
}

func TestLongFilesAreReadInStretches(t *testing.T) {
	const aac = "-ar 44100 -aac_coder fast -b:a 48k "
	paths := encode(t, babble(), aac+"-aac_pns 0 plain.m4a", aac+"-aac_pns 0 a.aac", aac+"-ac 2 noise.m4a",
		"-ar 48000 -b:a 96k a.opus", "-ar 48000 -b:a 96k a.webm", "-b:a 16k -application voip noise.opus", "-ar 44100 -c:a alac alac.m4a", "-ar 44100 a.aiff")
	paths = append(paths, joinedTwice(t, paths[0]))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := mustDecode(t, must.Read(t, path)) // in one run, as it is not a file on disk
			shortStretches(t)
			runs := logFFmpeg(t)
			got := readPart(t, path, 0, math.MaxInt)
			if len(got) != len(want) {
				t.Fatalf("got %d samples, want %d", len(got), len(want))
			}
			var signal, difference float64
			for i, v := range want {
				signal += math.Pow(float64(v), 2)
				difference += math.Pow(float64(v)-float64(got[i]), 2)
			}
			// The files named noise have decoders that never forget their state.
			if difference > signal/1e4 || difference > 0 && !strings.HasPrefix(filepath.Base(path), "noise") {
				t.Error("the samples are not those of a decode from the start")
			}
			const from, n = 20 * audio.SampleRate, audio.SampleRate
			before := len(runs())
			if !slices.Equal(readPart(t, path, from, n), got[from:from+n]) {
				t.Error("the samples depend on where reading began")
			}
			// One run finds the file long, one charts it, and one reads its first stretch.
			fromStart := slices.DeleteFunc(runs(), func(run string) bool { return strings.Contains(run, " -ss ") })
			if len(fromStart) != 3 || len(runs()) != before+1 {
				t.Errorf("ffmpeg ran %d times from the start, and %d times for one second", len(fromStart), len(runs())-before)
			}
		})
	}
}

func TestStretchIsRightWhereSeekingIsNot(t *testing.T) {
	path := encode(t, babble(), "a.aiff")[0]
	want := mustDecode(t, must.Read(t, path))
	shortStretches(t)
	script(t, fmt.Sprintf(`exec %s $(echo "$*" | sed 's/-ss [0-9.]*/-ss 1/')`, testenv.Program(t, "ffmpeg")))
	if !slices.Equal(readPart(t, path, 0, math.MaxInt), want) {
		t.Error("the samples differ")
	}
}
