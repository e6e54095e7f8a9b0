package mic

import (
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

const second = audio.SampleRate

func all(t *testing.T, src audio.Source) []int16 {
	t.Helper()
	var samples []int16
	for {
		more, err := audio.Append(samples, src, second)
		if err != nil {
			t.Fatal(err)
		}
		if len(more) == len(samples) {
			return samples
		}
		samples = more
	}
}

// joined returns n samples from clips spread over a folder.
func joined(t *testing.T, folder fs.FS, n int) []int16 {
	t.Helper()
	set, err := dataset.FromFS("speech", folder)
	if err != nil {
		t.Fatal(err)
	}
	var samples []int16
	for i := 0; len(samples) < n; i += 37 {
		d, err := set.Open(set.Clips[i%len(set.Clips)])
		if err != nil {
			t.Fatal(err)
		}
		samples = append(samples, all(t, d)...)
		_ = d.Close()
	}
	return samples[:n]
}

// An effect is something that happens between the speaker and the microphone.
type effect func([]int16) []int16

func each(f func(in []int16, i int) float64) effect {
	return func(in []int16) []int16 {
		out := make([]int16, len(in))
		for i := range out {
			out[i] = pcm.Quantize(float32(f(in, i)))
		}
		return out
	}
}

func gain(g float64) effect {
	return each(func(in []int16, i int) float64 { return g * float64(in[i]) })
}

func noise(rms float64) effect {
	r := rand.New(rand.NewPCG(1, 2))
	return each(func(in []int16, i int) float64 { return float64(in[i]) + rms*r.NormFloat64() })
}

func echo(after int, g float64) effect {
	return each(func(in []int16, i int) float64 { return float64(in[i]) + g*float64(in[max(0, i-after)]) })
}

// drift makes the microphone's clock slower by parts in a million.
func drift(ppm float64) effect {
	return each(func(in []int16, i int) float64 {
		at, part := math.Modf(min(float64(i)*(1+ppm/1e6), float64(len(in)-2)))
		return (1-part)*float64(in[int(at)]) + part*float64(in[int(at)+1])
	})
}

// splice replaces some samples with silence of another length.
func splice(at, removed, added int) effect {
	return func(in []int16) []int16 { return slices.Concat(in[:at], make([]int16, added), in[at+removed:]) }
}

var errEnded = errors.New("the recording ended")

func blocks(samples []int16) func() ([]int16, error) {
	return func() ([]int16, error) {
		block := samples[:min(len(samples), 1280)]
		if samples = samples[len(block):]; len(block) == 0 {
			return nil, errEnded
		}
		return block, nil
	}
}

func TestAlign(t *testing.T) {
	speech := joined(t, sample.Folder("background"), 300*second)
	hum := each(func(in []int16, i int) float64 {
		return float64(in[i]) + 3000 + 8000*math.Sin(2*math.Pi*50*float64(i)/second)
	})
	for _, c := range []struct {
		name           string
		seconds, delay int
		effects        []effect
		// slack is by how many samples the cut may be off.
		slack   int
		failure string
	}{
		{name: "a wire", seconds: 10},
		{name: "delay", seconds: 10, delay: 12345},
		{name: "the longest delay", seconds: 10, delay: maxDelay - 1},
		{name: "short audio", seconds: 1, delay: 100},
		{name: "quiet", seconds: 10, delay: 777, effects: []effect{gain(0.003)}},
		{name: "clipped", seconds: 10, delay: 777, effects: []effect{gain(10)}},
		{name: "inverted", seconds: 10, delay: 777, effects: []effect{gain(-1)}},
		{name: "echoes", seconds: 10, delay: 777, effects: []effect{gain(0.3), echo(130, 0.7), echo(811, -0.6), echo(3001, 0.5)}},
		{name: "noise as loud as the marker", seconds: 10, delay: 777, effects: []effect{gain(0.1), noise(700)}},
		{name: "hum and offset", seconds: 10, delay: 777, effects: []effect{gain(0.05), hum}},
		{name: "a slow clock", seconds: 300, delay: 777, effects: []effect{drift(200)}, slack: 8},
		{name: "a fast clock", seconds: 300, delay: 777, effects: []effect{drift(-200)}, slack: 8},

		{name: "a period dropped", seconds: 300, effects: []effect{splice(100*second, 1280, 0)}, failure: "-80 ms"},
		{name: "silence put in", seconds: 10, effects: []effect{splice(5*second, 0, 320)}, failure: "+20 ms"},
		{name: "seconds dropped", seconds: 10, effects: []effect{splice(5*second, 2*second, 0)}, failure: "no end marker"},
		{name: "muted halfway", seconds: 10, effects: []effect{splice(5*second, 9*second, 9*second)}, failure: "no end marker"},
		{name: "too late", seconds: 10, delay: maxDelay + second, failure: "no marker"},
		{name: "silence", seconds: 10, effects: []effect{gain(0)}, failure: "no marker"},
		{name: "only noise", seconds: 10, effects: []effect{gain(0), noise(3000)}, failure: "no marker"},
		{name: "only a part of the sweep", seconds: 10, effects: []effect{splice(second, markerLength*3/4, markerLength*3/4)}, failure: "no marker"},
		{name: "unplugged", seconds: 10, effects: []effect{func(in []int16) []int16 { return in[:9*second] }}, failure: errEnded.Error()},
	} {
		t.Run(c.name, func(t *testing.T) {
			played := speech[:c.seconds*second]
			heard := slices.Concat(make([]int16, c.delay), all(t, frame(audio.FromSamples(played))), make([]int16, 8*second))
			for _, apply := range c.effects {
				heard = apply(heard)
			}
			got, err := align(int64(len(played)), blocks(heard))
			if (err == nil) != (c.failure == "") || err != nil && (got != nil || !strings.Contains(err.Error(), c.failure)) {
				t.Fatalf("got %v, want %q", err, c.failure)
			}
			if err != nil {
				return
			}
			start := c.delay + int(audio.Samples(lead+gap)) + markerLength
			for at := start - c.slack; at <= start+c.slack; at++ {
				if slices.Equal(got, heard[at:][:len(played)]) {
					return
				}
			}
			t.Errorf("the cut is not within %d samples of the audio's start", c.slack)
		})
	}
}

func TestRealSoundsAreNoMarker(t *testing.T) {
	for _, folder := range []string{"data/speech", "data/keywords/alexa", "data/noise"} {
		sound := joined(t, os.DirFS(testenv.Data(t, folder)), 60*second)
		for _, rising := range []bool{true, false} {
			if at, ok := find(sound, chirp(rising)); ok {
				t.Errorf("%s has a marker at %.2f s", folder, audio.Seconds(int64(at)))
			}
		}
	}
}

func TestOneMarkerIsNotTheOther(t *testing.T) {
	if _, ok := find(slices.Concat(make([]int16, second), chirp(false), make([]int16, second)), chirp(true)); ok {
		t.Error("the end marker passes for the start")
	}
}

func TestCorrelationAcrossBlocks(t *testing.T) {
	heard := noise(3000)(make([]int16, 500))
	marker := heard[100:110]
	got := correlate(heard, marker)
	for at := range len(heard) - len(marker) + 1 {
		var want float64
		for i, s := range marker {
			want += float64(s) * float64(heard[at+i])
		}
		if len(got) != 491 || math.Abs(got[at]-want) > 0.01 {
			t.Fatalf("position %d of %d is %g, want %g", at, len(got), got[at], want)
		}
	}
}
