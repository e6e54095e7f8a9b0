// Package vad holds a voice activity detector that works in household noise.
//
// Level alone cannot do that: dishes are louder than speech, and a listener
// consults its VAD only during commands, so there is little quiet to learn from.
// This one looks for a pitch, which clatter and hiss lack, at a level above the
// quietest of the last seconds, which a steady hum never reaches.
package vad

import (
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
)

const (
	// The voice's first harmonics lie under 1 kHz, so the work is done at 4 kHz.
	decimation = 4
	rate       = audio.SampleRate / decimation
	hop        = rate / 100
	window     = 4 * hop
	// Periods of 400 Hz down to 65 Hz.
	minLag, maxLag = rate / 400, rate / 65

	// A hop is voiced when it repeats this well, and has this many times the
	// floor's power and at least the power of -60 dBFS.
	minPeriodicity = 0.6
	overFloor      = 3
	minPower       = 33 * 33
	// floorHops is how far back the floor is looked for.
	floorHops = 200
	// Speech starts after onsetHops voiced hops in a row, and lasts hangoverHops
	// past the last, which bridges the consonants that have no pitch.
	onsetHops    = 3
	hangoverHops = 25
)

// Adaptive is a listener.VAD. Its verdicts do not depend on the machine. The zero value is ready.
type Adaptive struct {
	filters [3]biquad
	phase   int
	// signal is the filtered audio that the next analysis needs.
	signal []float32
	// powers are those of the latest hops.
	powers         []float32
	run, remaining int
}

// Silent reports whether most of a chunk is without speech. Chunks may have any length.
func (a *Adaptive) Silent(chunk []int16) bool {
	var speech, hops int
	for _, s := range chunk {
		v := float32(s)
		for i := range a.filters {
			v = a.filters[i].next(&bandPass[i], v)
		}
		if a.phase = (a.phase + 1) % decimation; a.phase != 0 {
			continue
		}
		if a.signal = append(a.signal, v); len(a.signal) == window+maxLag {
			a.analyse()
			a.signal = slices.Delete(a.signal, 0, hop)
			hops, speech = hops+1, speech+min(1, a.remaining)
		}
	}
	if hops == 0 {
		return a.remaining == 0
	}
	return 2*speech < hops
}

// Reset ends any speech, and keeps what is known of the room.
func (a *Adaptive) Reset() { a.run, a.remaining, a.signal = 0, 0, a.signal[:0] }

func (a *Adaptive) analyse() {
	latest := a.signal[maxLag:]
	energy := dot(latest, latest)
	power := energy / window
	if a.powers = append(a.powers, power); len(a.powers) > floorHops {
		a.powers = slices.Delete(a.powers, 0, 1)
	}
	// Until there has been time for a pause, the floor may be speech itself.
	audible := power > minPower && (len(a.powers) < floorHops/4 || power > overFloor*slices.Min(a.powers))
	if audible && a.periodic(latest, energy) {
		a.run++
	} else {
		a.run = 0
	}
	if a.run >= onsetHops {
		a.remaining = hangoverHops
	} else {
		a.remaining = max(0, a.remaining-1)
	}
}

func (a *Adaptive) periodic(latest []float32, energy float32) bool {
	for lag := minLag; lag <= maxLag; lag++ {
		earlier := a.signal[maxLag-lag:][:window]
		if c := float64(dot(latest, earlier)); c > 0 && c > minPeriodicity*math.Sqrt(float64(energy)*float64(dot(earlier, earlier))) {
			return true
		}
	}
	return false
}

// dot and biquad.next round each product, so that arm64 does not fuse it with a sum.
func dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += float32(v * b[i])
	}
	return sum
}

type coefficients struct{ b0, b1, b2, a1, a2 float32 }

// bandPass is a second-order Butterworth high-pass at 100 Hz and a fourth-order low-pass at 1200 Hz.
var bandPass = [3]coefficients{section(100, math.Sqrt2/2, true), section(1200, 0.5412, false), section(1200, 1.3066, false)}

func section(hertz, q float64, high bool) coefficients {
	sin, cos := math.Sincos(2 * math.Pi * hertz / audio.SampleRate)
	alpha := sin / (2 * q)
	b0, b1 := (1-cos)/2, 1-cos
	if high {
		b0, b1 = (1+cos)/2, -1-cos
	}
	scaled := func(v float64) float32 { return float32(v / (1 + alpha)) }
	return coefficients{scaled(b0), scaled(b1), scaled(b0), scaled(-2 * cos), scaled(1 - alpha)}
}

type biquad struct{ z1, z2 float32 }

func (f *biquad) next(c *coefficients, x float32) float32 {
	// The offset keeps the state from decaying into denormal numbers, which are slow.
	x += 1e-6
	y := float32(c.b0*x) + f.z1
	f.z1 = float32(c.b1*x) - float32(c.a1*y) + f.z2
	f.z2 = float32(c.b2*x) - float32(c.a2*y)
	return y
}
