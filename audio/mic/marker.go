package mic

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	markerLength = audio.SampleRate / 2
	// leastMatch is the correlation that counts as the marker. Speech and noise stay under it.
	leastMatch = 0.15
	// A reverberant room spreads the correlation over many positions, of which none may reach leastMatch. There the
	// marker is where, for each of its parts, the squares add up to leastRise more over the next 50 ms than over
	// the 50 ms before. Measured rooms gave 0.93 or more, and speech, music and household sounds at most 0.61.
	leastRise = 0.75
	parts     = 5
	early     = audio.SampleRate / 20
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
	at, match := bestOfAll(matches(heard, marker[:half]), matches(heard[half:], marker[half:]))
	if match < leastMatch {
		var rise float64
		if at, rise = steepestRise(heard, marker); rise < leastRise {
			return 0, false
		}
	}
	from := max(0, at-2*early)
	return from + firstArrival(heard[from:min(len(heard), at+early+len(marker))], marker), true
}

// steepestRise returns where all parts of the marker begin to match at once. A sound that starts does that to one or two.
func steepestRise(heard, marker []int16) (at int, rise float64) {
	length := len(marker) / parts
	var each [][]float64
	for from := 0; from < len(marker); from += length {
		each = append(each, rises(matches(heard[from:], marker[from:from+length])))
	}
	return bestOfAll(each...)
}

// bestOfAll returns the position at which the lowest of several values is highest. The last list is the shortest.
func bestOfAll(lists ...[]float64) (at int, best float64) {
	for i, lowest := range lists[len(lists)-1] {
		for _, list := range lists {
			lowest = min(lowest, list[i])
		}
		if lowest > best {
			best, at = lowest, i
		}
	}
	return at, best
}

// rises returns, for each position, the sum of the squared matches just after it, less that just before it.
func rises(matches []float64) []float64 {
	sums := make([]float64, len(matches)+1)
	for i, match := range matches {
		sums[i+1] = sums[i] + match*match
	}
	out := make([]float64, len(matches))
	for i := early; i+early < len(sums); i++ {
		out[i] = (sums[i+early] - sums[i]) - (sums[i] - sums[i-early])
	}
	return out
}

// firstArrival returns the position of the earliest strong copy of marker. The strongest
// could be one reflection for the rising chirp and another for the falling one.
func firstArrival(heard, marker []int16) int {
	// A copy's correlation rings for about this many samples before its peak.
	const ringing = 16
	strengths := correlate(heard, marker)
	for i, c := range strengths {
		strengths[i] = math.Abs(c)
	}
	strongest := slices.Max(strengths)
	onset := slices.IndexFunc(strengths, func(s float64) bool { return s >= strongest/2 })
	around := strengths[onset:min(len(strengths), onset+ringing)]
	return onset + slices.Index(around, slices.Max(around))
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
