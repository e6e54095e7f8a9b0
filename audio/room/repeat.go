package room

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/piwwbench/piwwbench/audio"
)

const (
	// maxDrift is in samples from one sweep to the next: 1000 parts in a million,
	// which is five times what two sound cards' clocks differ by.
	maxDrift = period / 1000
	// compared is the half second at the start of a response, which holds nearly all of its energy.
	compared = 8192
)

// repeats reports whether the responses to the two sweeps are the same, but for noise and the clocks' drift.
//
// A sweep is at one pitch at a time. Audio that is lost during it takes a band out of the response, or shifts
// all higher bands against the lower. Drift bends both responses alike, by too little to hear, and only delays the second.
func repeats(first, second []float32) bool {
	fft := fourier.NewFFT(compared)
	a := spectrum(fft, first[:compared])
	b := spectrum(fft, second[:compared])
	noiseA := spectrum(fft, first[len(first)-compared:])
	noiseB := spectrum(fft, second[len(second)-compared:])
	delay := delayBetween(a, b)

	type band struct{ signal, noise, difference float64 }
	var bands []band
	var loudest float64
	// Each band is a sixth of an octave, or 50 ms of the sweep.
	for low := 125 * compared / audio.SampleRate; low < len(a); {
		high := min(len(a), low*9/8)
		var sum band
		for i := low; i < high; i++ {
			sum.signal += squared(a[i]) + squared(b[i])
			sum.noise += squared(noiseA[i]) + squared(noiseB[i])
			sum.difference += squared(a[i] - b[i]*cmplx.Rect(1, 2*math.Pi*fft.Freq(i)*delay))
		}
		bands = append(bands, sum)
		loudest = max(loudest, sum.signal)
		low = high
	}
	// The difference is as large as the signal for responses that have nothing in common. Moving air makes a few percent.
	return !slices.ContainsFunc(bands, func(b band) bool {
		return b.difference > b.signal/8+5*b.noise+loudest/10_000
	})
}

func squared(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }

// delayBetween returns the delay of b that fits a best, to a sixteenth of a sample and within maxDrift.
func delayBetween(a, b []complex128) float64 {
	const steps = 16
	fft := fourier.NewFFT(steps * compared)
	cross := make([]complex128, fft.Len()/2+1)
	for i := range a {
		cross[i] = b[i] * cmplx.Conj(a[i])
	}
	circular := fft.Sequence(nil, cross)
	const most = steps * (maxDrift + 1)
	correlation := slices.Concat(circular[len(circular)-most:], circular[:most+1])
	return float64(slices.Index(correlation, slices.Max(correlation))-most) / steps
}
