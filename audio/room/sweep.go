package room

import (
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	// DefaultLevel is the sweep's peak in decibels below full scale: a hundredth of the
	// power that the speaker can be given, and about that of recorded speech.
	DefaultLevel = -20
	// Quiet is how long to go on recording after [Sweeps] has been played.
	// It holds the room's noise, and allows for a speaker that is late.
	Quiet = 4 * time.Second

	lowestHz, highestHz = 60, 7900
	// These are in samples. A pause follows each sweep, and is the longest response that can be measured.
	leadLength  = audio.SampleRate
	sweepLength = 2 * audio.SampleRate
	pauseLength = 2 * audio.SampleRate
	period      = sweepLength + pauseLength
)

// Sweeps returns the sound to play for [Measure], with its peak at level decibels of full scale.
// It is one exponential sweep twice over, since only a repeat can show that audio was lost.
func Sweeps(level float64) ([]int16, error) {
	if !(level >= -60 && level <= -1) {
		return nil, fmt.Errorf("%g dB is outside -60 to -1", level)
	}
	peak := float32(32768 * math.Pow(10, level/20))
	once := make([]int16, period)
	for i, v := range sweep() {
		once[i] = pcm.Quantize(peak * v)
	}
	return slices.Concat(make([]int16, leadLength), once, once), nil
}

// sweep spends the same time on each octave, and fades in and out so that it does not click.
func sweep() []float32 {
	const fadeIn, fadeOut = audio.SampleRate / 10, audio.SampleRate / 100
	growth := math.Log(float64(highestHz)/lowestHz) / sweepLength
	samples := make([]float32, sweepLength)
	for i := range samples {
		t := float64(i)
		phase := 2 * math.Pi * lowestHz / audio.SampleRate * math.Expm1(growth*t) / growth
		fade := math.Sin(math.Pi / 2 * min(1, t/fadeIn, (sweepLength-t)/fadeOut))
		samples[i] = float32(fade * fade * math.Sin(phase))
	}
	return samples
}

// deconvolve turns each sweep in a recording into the impulse response, at the place where the sweep began.
// A speaker's harmonics land before that place, and so stay out of the response (Farina, 2000).
func deconvolve(heard []int16) []float32 {
	// An offset would be a step at each end of the recording.
	offset := float32(pcm.Offset(heard))
	samples := make([]float32, len(heard))
	for i, s := range heard {
		samples[i] = float32(s) - offset
	}
	fft := fourier.NewFFT(1 << bits.Len(uint(len(heard)+sweepLength)))
	product := spectrum(fft, samples)
	for i, c := range spectrum(fft, sweep()) {
		// The sweep's power falls as 1/f.
		product[i] *= cmplx.Conj(c) * complex(fft.Freq(i)/float64(fft.Len()), 0)
	}
	for i, v := range fft.Sequence(nil, product)[:len(samples)] {
		samples[i] = float32(v)
	}
	return samples
}

// spectrum pads samples with zeros to the transform's length.
func spectrum(fft *fourier.FFT, samples []float32) []complex128 {
	padded := make([]float64, fft.Len())
	for i, v := range samples {
		padded[i] = float64(v)
	}
	return fft.Coefficients(nil, padded)
}
