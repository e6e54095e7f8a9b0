package scenario

import (
	"math/rand/v2"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
)

const (
	// floorPeak bounds uniform noise whose RMS level is -60 dBFS.
	floorPeak = 56
	// shortestSilence is the shortest run of zeros that is not taken for part of a waveform.
	shortestSilence = audio.SampleRate / 100
)

// withFloor returns samples with quiet noise, always the same, in place of their digital silence.
// No microphone gives zeros, and Precise does not hear a word that follows them.
func withFloor(samples []int16) []int16 {
	random := rand.New(rand.NewPCG(1, 1))
	filled := slices.Clone(samples)
	for start := 0; start < len(filled); {
		end := start
		for end < len(filled) && filled[end] == 0 {
			end++
		}
		if end-start >= shortestSilence {
			for i := start; i < end; i++ {
				filled[i] = int16(random.IntN(2*floorPeak+1) - floorPeak)
			}
		}
		start = end + 1
	}
	return filled
}
