package room

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	// leastDepth is in decibels. The RT60 is read from the first 25.
	leastDepth = 30
	// mostDistortion is the harmonics' share of the energy, which is 7% of the amplitude.
	mostDistortion = 0.005
	// leastNoise is the shortest recording of the room's noise, in samples.
	leastNoise = 2 * audio.SampleRate
	// margin is kept before the direct sound: 10 ms.
	margin = audio.SampleRate / 100
)

// The error from [Measure] wraps one of these.
var (
	ErrNotHeard  = errors.New("the sweep was not heard")
	ErrClipped   = errors.New("the sweep was clipped")
	ErrNoisy     = errors.New("the room is too noisy")
	ErrLostAudio = errors.New("audio was lost")
	ErrDisturbed = errors.New("the measurement was disturbed")
)

// A Measurement is one place in a real room, as heard through a speaker and a microphone.
type Measurement struct {
	// Response has its end faded into the noise floor.
	*Response
	// RT60 is in seconds.
	RT60 float64
	// Depth is how far the decay could be followed before noise hid it, in decibels.
	Depth float64
	// Peak is that of the recorded sweeps, in decibels of full scale.
	Peak float64
	// Noise is the room after the sweeps have died away. It is nil if that was digital silence.
	Noise []int16
}

// Measure takes a recording that began before [Sweeps] was played and went on for [Quiet] after it.
func Measure(heard []int16) (*Measurement, error) {
	if err := checkLevel(heard); err != nil {
		return nil, err
	}
	responses := deconvolve(heard)
	start, err := findFirst(responses)
	if err != nil {
		return nil, err
	}
	end := start + 2*period
	if end+leastNoise > len(heard) {
		return nil, fmt.Errorf("%w: the recording ended too soon after the sweeps, so the speaker may be over 3 s late", ErrLostAudio)
	}
	if hasGap(heard[start:], heard[end:]) {
		return nil, fmt.Errorf("%w: the recording has a gap of digital silence", ErrLostAudio)
	}
	first := responses[start-margin:][:pauseLength]
	second := responses[start-margin+period:][:pauseLength]
	if !repeats(first, second) {
		return nil, fmt.Errorf("%w or disturbed: the two sweeps did not arrive alike", ErrLostAudio)
	}

	d := fitDecay(first)
	// The harmonics up to the ninth lie between 0.9 and 0.1 s before a response.
	harmonics := responses[start+period-audio.SampleRate*9/10 : start+period-audio.SampleRate/10]
	if share := (energy(harmonics) - 3*d.noise*float64(len(harmonics))) / energy(first); share > mostDistortion {
		return nil, fmt.Errorf("%w: it arrived with %.0f%% distortion", ErrClipped, 100*math.Sqrt(share))
	}
	m := &Measurement{RT60: d.rt60(), Depth: d.depth(), Peak: pcm.LevelOf(heard[start:end]).Peak()}
	if m.Depth < leastDepth {
		return nil, fmt.Errorf("%w: the reverberation sinks into the noise after %.0f dB, and %d are needed", ErrNoisy, math.Floor(m.Depth), leastDepth)
	}
	if again := fitDecay(second).rt60(); math.Abs(again-m.RT60) > 0.1*m.RT60+0.01 {
		return nil, fmt.Errorf("%w: the two sweeps gave RT60s of %.2f and %.2f s", ErrDisturbed, m.RT60, again)
	}
	if m.Response, err = NewResponse(d.faded()); err != nil {
		return nil, fmt.Errorf("%w: another sound came while the sweep died away", ErrDisturbed)
	}
	if !pcm.LevelOf(heard[end:]).Flat() {
		m.Noise = heard[end:]
	}
	if passesForResponse(m.Noise) {
		return nil, fmt.Errorf("%w: there was a knock or a click after the sweeps", ErrDisturbed)
	}
	return m, nil
}

func checkLevel(heard []int16) error {
	if pcm.LevelOf(heard).Flat() {
		return fmt.Errorf("%w: the microphone gave digital silence", ErrNotHeard)
	}
	// Conversion from the device's own format can leave full scale a few steps short.
	const fullScale = 32700
	if slices.Max(heard) >= fullScale || slices.Min(heard) <= -fullScale {
		return fmt.Errorf("%w: the microphone reached full scale", ErrClipped)
	}
	return nil
}

// findFirst returns where the direct sound of the first sweep lies in a deconvolved recording.
func findFirst(responses []float32) (int, error) {
	at, peak := peakIn(responses, 0, len(responses))
	// Steady noise peaks at 25 times its mean power, and a hall's response at 500.
	if float64(peak)*float64(peak) < 200*power(responses) {
		return 0, fmt.Errorf("%w above the room's noise", ErrNotHeard)
	}
	const slack = audio.SampleRate
	earlierAt, earlier := peakIn(responses, at-period-slack, at-period+slack)
	_, later := peakIn(responses, at+period-slack, at+period+slack)
	if max(earlier, later) < peak/4 {
		return 0, fmt.Errorf("%w twice, as it was played", ErrNotHeard)
	}
	if earlier > later {
		at = earlierAt
		peak = earlier
	}
	// The peak may be a reflection. The second harmonic lies 0.28 s before the direct sound.
	from := at - audio.SampleRate/5
	if from < margin {
		return 0, fmt.Errorf("%w: the recording began too late", ErrLostAudio)
	}
	return from + slices.IndexFunc(responses[from:], func(v float32) bool { return max(v, -v) >= peak/10 }), nil
}

// peakIn looks at as much of the stretch as there is.
func peakIn(samples []float32, from, to int) (at int, peak float32) {
	for i := max(0, from); i < min(to, len(samples)); i++ {
		if v := max(samples[i], -samples[i]); v > peak {
			at = i
			peak = v
		}
	}
	return at, peak
}

// hasGap finds the digital silence that a sound system puts in place of lost audio.
// It can tell only if the microphone's own noise is well above that.
func hasGap(heard, noise []int16) bool {
	const frame = audio.SampleRate / 200
	var amplitudes []float64
	for _, level := range pcm.Levels(noise, frame) {
		amplitudes = append(amplitudes, level.Amplitude())
	}
	slices.Sort(amplitudes)
	whole := heard[:len(heard)/frame*frame]
	return amplitudes[len(amplitudes)/2] > 3 && slices.ContainsFunc(pcm.Levels(whole, frame), pcm.Level.Flat)
}

// passesForResponse reports whether [Open] would take a recording of noise for one more room.
func passesForResponse(noise []int16) bool {
	samples := make([]float32, len(noise))
	for i, s := range noise {
		samples[i] = float32(s)
	}
	_, err := NewResponse(samples)
	return err == nil
}
