package template

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	hop     = 320 // 20 ms
	window  = 512
	bands   = 24
	cepstra = 12

	minWordFrames = 10
)

// A vector is one frame's cepstrum without its level, scaled to unit length so
// that a dot product is a cosine. It is zero for silence.
type vector [cepstra]float64

type mfcc struct {
	fft      *fourier.FFT
	hann     [window]float64
	history  [window]float64
	windowed [window]float64
	spectrum []complex128
	edges    [bands + 2]float64 // of the mel triangles, in bins
	dct      [cepstra][bands]float64
	previous float64
}

func newMFCC() *mfcc {
	m := &mfcc{fft: fourier.NewFFT(window), spectrum: make([]complex128, window/2+1)}
	for i := range m.hann {
		m.hann[i] = 0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/window)
	}
	low, high := math.Log1p(150.0/700), math.Log1p(7000.0/700)
	for i := range m.edges {
		m.edges[i] = 700 * math.Expm1(low+(high-low)*float64(i)/(bands+1)) * window / audio.SampleRate
	}
	for c := range m.dct {
		for b := range m.dct[c] {
			m.dct[c][b] = math.Cos(math.Pi * float64(c+1) * (float64(b) + 0.5) / bands)
		}
	}
	return m
}

// next takes hop samples.
func (m *mfcc) next(frame []int16) (v vector) {
	copy(m.history[:], m.history[hop:])
	for i, s := range frame {
		m.history[window-hop+i] = float64(s) - 0.97*m.previous
		m.previous = float64(s)
	}
	for i := range m.windowed {
		m.windowed[i] = m.history[i] * m.hann[i]
	}
	m.fft.Coefficients(m.spectrum, m.windowed[:])

	var energy [bands]float64
	var peak float64
	for b := range energy {
		left, centre, right := m.edges[b], m.edges[b+1], m.edges[b+2]
		for bin := math.Ceil(left); bin < right; bin++ {
			c := m.spectrum[int(bin)]
			energy[b] += (real(c)*real(c) + imag(c)*imag(c)) * min((bin-left)/(centre-left), (right-bin)/(right-centre))
		}
		peak = max(peak, energy[b])
	}
	if peak == 0 {
		return v
	}
	for b, e := range energy {
		// A floor 35 dB under the peak keeps faint noise from shaping the cepstrum.
		level := math.Log(e + peak*3e-4)
		for c := range v {
			v[c] += level * m.dct[c][b]
		}
	}
	norm := math.Sqrt(dot(&v, &v)) + 1e-9
	for c := range v {
		v[c] /= norm
	}
	return v
}

func dot(a, b *vector) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// spokenPart returns the features of the word in a recording: the stretch
// around its loudest frame that stays within 25 dB of it, across pauses of up
// to a quarter of a second.
func spokenPart(samples []int16) []vector {
	m := newMFCC()
	var vectors []vector
	var energies []int64
	loudest := 0
	for ; len(samples) >= hop; samples = samples[hop:] {
		vectors, energies = append(vectors, m.next(samples[:hop])), append(energies, pcm.Energy(samples[:hop]))
		if last := len(energies) - 1; energies[last] > energies[loudest] {
			loudest = last
		}
	}
	if len(energies) == 0 || energies[loudest] == 0 {
		return nil
	}
	reach := func(direction int) int {
		const pause = 12
		edge := loudest
		for i := loudest; i >= 0 && i < len(energies) && (i-edge)*direction <= pause; i += direction {
			if energies[i]*316 >= energies[loudest] {
				edge = i
			}
		}
		return edge
	}
	return vectors[reach(-1) : reach(1)+1]
}

// hidesEdges reports whether a DC offset is within 30 dB of a recording's loudest frame, so that spokenPart would take it for sound.
func hidesEdges(offset int16, samples []int16) bool {
	var loudest float64
	for _, frame := range pcm.Levels(samples, hop) {
		loudest = max(loudest, frame.Amplitude())
	}
	return 32*math.Abs(float64(offset)) > loudest
}
