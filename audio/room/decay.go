package room

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/piwwbench/piwwbench/audio"
)

// decayFrame is 20 ms, over which the level of a low note averages out.
const decayFrame = audio.SampleRate / 50

// A decayFit is how a measured response dies away into the noise of its measurement.
// Its end is found after Lundeby and others (1995), and extended as a straight line in decibels.
type decayFit struct {
	taps []float32
	// noise is the power of the noise floor.
	noise float64
	// crossing is the tap at which the reverberation is as loud as the noise,
	// and rate is how fast the logarithm of its power falls there, for each tap.
	crossing, rate float64
}

// fitDecay takes taps from the direct sound on, and their last tenth for the noise floor.
func fitDecay(taps []float32) decayFit {
	var levels []float64
	for part := range slices.Chunk(taps, decayFrame) {
		levels = append(levels, power(part))
	}
	loudest := slices.Max(levels)
	d := decayFit{taps: taps, noise: max(power(taps[len(taps)*9/10:]), loudest*1e-12)}

	// The line is fitted to the last 25 dB that stand clear of the noise.
	first := slices.Index(levels, loudest)
	end := first + 1
	for end < len(levels) && levels[end] > 3*d.noise {
		end++
	}
	for end-first > 3 && levels[first] > 1000*d.noise {
		first++
	}
	var times, logs []float64
	for i := first; i < end; i++ {
		times = append(times, (float64(i)+0.5)*decayFrame)
		logs = append(logs, math.Log(levels[i]/d.noise-1))
	}
	intercept, slope := stat.LinearRegression(times, logs, nil, false)
	if !(slope < 0) {
		// There is no slope to follow: the sound is over at once, or is all noise.
		d.crossing = float64(min(end*decayFrame, len(taps)))
		d.rate = 1.0 / decayFrame
		return d
	}
	d.crossing = max(1, min(-intercept/slope, float64(len(taps))))
	d.rate = -slope
	return d
}

func power(samples []float32) float64 { return energy(samples) / float64(len(samples)) }

func decibels(ratio float64) float64 { return 10 * math.Log10(ratio) }

// curve is Schroeder's: the energy that is yet to come at each tap up to the crossing, in decibels below the whole.
// It leaves out the noise, and counts the reverberation that the noise hides.
func (d decayFit) curve() []float64 {
	hidden := d.noise / d.rate
	curve := make([]float64, int(d.crossing)+1)
	curve[len(curve)-1] = hidden
	sum := hidden
	for i := len(curve) - 2; i >= 0; i-- {
		sum += energy(d.taps[i:i+1]) - d.noise
		curve[i] = max(sum, hidden)
	}
	whole := curve[0]
	for i, rest := range curve {
		curve[i] = decibels(rest / whole)
	}
	return curve
}

// depth is how far the decay can be followed before the noise hides it, in decibels.
func (d decayFit) depth() float64 {
	curve := d.curve()
	return -curve[len(curve)-1]
}

// rt60 is in seconds, from the slope between -5 and -25 dB, which is the T20 of ISO 3382.
// It is 0 for a response without reverberation.
func (d decayFit) rt60() float64 {
	var times, levels []float64
	for i, level := range d.curve() {
		if level < -25 {
			break
		}
		if level <= -5 {
			times = append(times, audio.Seconds(int64(i)))
			levels = append(levels, level)
		}
	}
	if _, slope := stat.LinearRegression(times, levels, nil, false); slope < 0 {
		return -60 / slope
	}
	return 0
}

// faded returns the taps with the noise floor turned down so that it continues the decay.
// Left as it is, the floor would be heard as reverberation without end.
func (d decayFit) faded() []float32 {
	// It ends 40 dB below the floor.
	length := min(float64(len(d.taps)), d.crossing+math.Log(1e4)/d.rate)
	taps := slices.Clone(d.taps[:int(length)])
	for i := range taps {
		noiseToSignal := math.Exp(d.rate * (float64(i) - d.crossing))
		taps[i] /= float32(math.Sqrt(1 + noiseToSignal))
	}
	return taps
}
