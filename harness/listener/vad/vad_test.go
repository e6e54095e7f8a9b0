package vad_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

const chunk = 2048

func load(t *testing.T, path string, every int) (clips [][]int16) {
	set, err := dataset.Open(testenv.Data(t, path))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(set.Clips); i += every {
		samples, err := set.Load(set.Clips[i], time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		clips = append(clips, samples)
	}
	return clips
}

func peak(samples []int16, frame int) (most float64) {
	for f := range slices.Chunk(samples, frame) {
		most = max(most, float64(pcm.Energy(f)))
	}
	return most
}

// Each utterance is followed by 3 s of the noise alone, and meets a new detector, as a command does.
func TestRealSpeechInRealNoise(t *testing.T) {
	speech := load(t, "data/speech", 6)
	for n, noise := range load(t, "data/noise", 1) {
		for _, snr := range []float64{20, 10} {
			var loud, found, quiet, mistaken float64
			for i, clean := range speech {
				clean = clean[:min(len(clean), 5*audio.SampleRate)/chunk*chunk]
				under := noise[i*13001%(len(noise)-8*audio.SampleRate):][:len(clean)+3*audio.SampleRate]
				gain := math.Sqrt(peak(clean, 512)/peak(under[:len(clean)], 512)) * math.Pow(10, -snr/20)
				mixed := make([]int16, len(under))
				for j := range mixed {
					v := gain * float64(under[j])
					if j < len(clean) {
						v += float64(clean[j])
					}
					mixed[j] = pcm.Quantize(float32(v))
				}
				var detector vad.Adaptive
				top := peak(clean, chunk)
				for at := 0; at+chunk <= len(mixed); at += chunk {
					var heard float64
					if !detector.Silent(mixed[at : at+chunk]) {
						heard = 1
					}
					// Speech is what lies within 15 dB of the clean clip's loudest chunk.
					if at < len(clean) && float64(pcm.Energy(clean[at:at+chunk])) > top/32 {
						loud, found = loud+1, found+heard
					} else if at >= len(clean)+3*chunk {
						quiet, mistaken = quiet+1, mistaken+heard
					}
				}
			}
			t.Logf("noise %d at %g dB: %.1f%% of speech found, %.1f%% of noise mistaken", n, snr, 100*found/loud, 100*mistaken/quiet)
			if found/loud < 0.85 || mistaken/quiet > 0.1 {
				t.Error("want at least 85% found and at most 10% mistaken")
			}
		}
	}
}

func TestSilenceAndHum(t *testing.T) {
	hum := make([]int16, 4*audio.SampleRate)
	for i := range hum {
		hum[i] = int16(3000 * math.Sin(2*math.Pi*120*float64(i)/audio.SampleRate))
	}
	for name, samples := range map[string][]int16{"silence": make([]int16, len(hum)), "hum": hum} {
		var detector vad.Adaptive
		detector.Silent(samples[:audio.SampleRate])
		for c := range slices.Chunk(samples[audio.SampleRate:], chunk) {
			if !detector.Silent(c) {
				t.Fatalf("%s is taken for speech after a second", name)
			}
		}
	}
}
