package mic

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	markerLength = audio.SampleRate / 2
	// leastMatch is the correlation that counts as the marker. Speech and noise
	// stay under it, and an echoing room leaves the direct sound above it.
	leastMatch = 0.15
)

// chirp sweeps the band that small speakers and microphones both cover.
func chirp(rising bool) []int16 {
	from, to := 500.0, 5000.0
	if !rising {
		from, to = to, from
	}
	samples := make([]int16, markerLength)
	for i := range samples {
		t, share := float64(i)/audio.SampleRate, float64(i)/markerLength
		fade := min(1, 20*share, 20*(1-share))
		samples[i] = int16(10000 * fade * math.Sin(2*math.Pi*t*(from+(to-from)*share/2)))
	}
	return samples
}

// find returns where marker starts in heard. Both of its halves must match,
// because a sound that glides in pitch can follow a part of the sweep.
func find(heard, marker []int16) (at int, ok bool) {
	// Differences keep hum, rumble and offset from drowning the marker.
	heard, marker = differences(heard), differences(marker)
	half := len(marker) / 2
	first := matches(heard, marker[:half])
	var best float64
	for i, second := range matches(heard[half:], marker[half:]) {
		if match := min(first[i], second); match > best {
			best, at = match, i
		}
	}
	return at, best >= leastMatch
}

// matches returns the normalised cross-correlation at each position of marker
// in heard. The sign is dropped, since a speaker may be wired either way round.
func matches(heard, marker []int16) []float64 {
	correlation := correlate(heard, marker)
	markerEnergy, energy := float64(pcm.Energy(marker)), pcm.Energy(heard[:len(marker)-1])
	for i, c := range correlation {
		energy += pcm.Energy(heard[i+len(marker)-1:][:1])
		// The added length is a noise floor of one step, for digital silence.
		correlation[i] = math.Abs(c) / math.Sqrt(markerEnergy*float64(energy+int64(len(marker))))
		energy -= pcm.Energy(heard[i : i+1])
	}
	return correlation
}

// correlate returns the dot product of marker with heard at each position. It
// works in blocks, which are quicker than one transform of the whole.
func correlate(heard, marker []int16) []float64 {
	n := 4 << bits.Len(uint(len(marker)))
	fft, padded := fourier.NewFFT(n), make([]float64, n)
	spectrum := func(samples []int16) []complex128 {
		clear(padded)
		for i, s := range samples {
			padded[i] = float64(s)
		}
		return fft.Coefficients(nil, padded)
	}
	wanted := spectrum(marker)
	products := make([]float64, 0, len(heard))
	for len(heard) >= len(marker) {
		block := heard[:min(n, len(heard))]
		product := spectrum(block)
		for i, c := range wanted {
			product[i] *= cmplx.Conj(c)
		}
		// At later positions the marker would run off the block's end.
		positions := len(block) - len(marker) + 1
		for _, v := range fft.Sequence(padded, product)[:positions] {
			products = append(products, v/float64(n))
		}
		heard = heard[positions:]
	}
	return products
}

func differences(samples []int16) []int16 {
	out := make([]int16, len(samples))
	for i := 1; i < len(samples); i++ {
		out[i] = int16((int32(samples[i]) - int32(samples[i-1])) / 2)
	}
	return out
}
