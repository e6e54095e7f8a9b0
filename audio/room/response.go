// Package room holds the impulse responses that put a voice across a room.
//
// An impulse response is what a microphone records of a click at the talker's place:
// the direct sound, and then the reverberation. Convolving dry audio with it gives what that
// microphone would have heard. The RT60 is the time in which the reverberation falls by 60 dB.
// The clarity (C50) is the energy of the first 50 ms over that of the rest, in decibels,
// and is the lower the more the room smears speech.
//
// A [Set] is the rooms of a benchmark, measured or simulated. A [Convolver] applies one.
package room

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
)

// MaxLength is the limit on a response's file. A cathedral's reverberation fits.
const MaxLength = 10 * time.Second

// maxClarity stands for a response with nothing after its first 50 ms.
const maxClarity = 60

// frame is 50 ms.
const frame = audio.SampleRate / 20

// A Response is one place in one room.
type Response struct {
	// Taps start at the direct sound, and their peak is 1 or -1.
	Taps []float32
	// Clarity is the C50 in decibels.
	Clarity float64
}

// ErrNotAResponse is wrapped by the error for audio that is some other recording.
var ErrNotAResponse = errors.New("it is a recording, not an impulse response")

// NewResponse takes samples on any scale, and refuses those that are not a response.
// It cuts the lead before the direct sound, which would count as an engine's delay.
func NewResponse(samples []float32) (*Response, error) {
	if len(samples) > int(audio.Samples(MaxLength)) {
		return nil, fmt.Errorf("%w: it is longer than the limit of %g s", ErrNotAResponse, MaxLength.Seconds())
	}
	taps := withoutOffset(samples)
	var peak float32
	for _, tap := range taps {
		peak = max(peak, tap, -tap)
	}
	if peak == 0 {
		return nil, errors.New("it is silent")
	}
	if !(peak <= math.MaxFloat32) {
		return nil, errors.New("it holds samples that are not numbers")
	}
	for i := range taps {
		taps[i] /= peak
	}
	// The peak is often a reflection, well after the direct sound.
	onset := slices.IndexFunc(taps, func(tap float32) bool { return max(tap, -tap) >= 0.1 })
	taps = withoutSilentEnd(taps[onset:])
	if err := checkDecay(taps); err != nil {
		return nil, err
	}
	early := min(frame, len(taps))
	clarity := min(maxClarity, 10*math.Log10(energy(taps[:early])/energy(taps[early:])))
	return &Response{Taps: slices.Clone(taps), Clarity: math.Round(100*clarity) / 100}, nil
}

// energy is the same on every architecture, because a float32's square is exact in a float64.
func energy(samples []float32) (sum float64) {
	for _, v := range samples {
		sum += float64(v) * float64(v)
	}
	return sum
}

// withoutOffset returns a copy, less a DC offset that stands out in the last tenth. Left in, that would amplify rumble.
func withoutOffset(samples []float32) []float32 {
	samples = slices.Clone(samples)
	end := samples[len(samples)-len(samples)/10:]
	if len(end) < 100 {
		return samples
	}
	var sum float64
	for _, v := range end {
		sum += float64(v)
	}
	if mean := sum / float64(len(end)); 2*mean*sum > energy(end) {
		for i := range samples {
			samples[i] -= float32(mean)
		}
	}
	return samples
}

// withoutSilentEnd drops the taps that together are 110 dB down, and so cannot move a 16-bit sample.
func withoutSilentEnd(taps []float32) []float32 {
	negligible := energy(taps) * 1e-11
	var dropped float64
	for {
		if dropped += energy(taps[len(taps)-1:]); dropped > negligible {
			return taps
		}
		taps = taps[:len(taps)-1]
	}
}

// checkDecay tells a response, which is loudest at once and then dies away, from speech, noise and sweeps.
func checkDecay(taps []float32) error {
	var levels []float64
	for part := range slices.Chunk(taps, frame) {
		levels = append(levels, energy(part))
	}
	loudest := slices.Max(levels)
	at := slices.Index(levels, loudest)
	if at > 3 {
		return fmt.Errorf("%w: it is loudest %.2f s after it starts", ErrNotAResponse, audio.Seconds(int64(at*frame)))
	}
	if len(levels) > 10 && 3*energy(taps[:10*frame]) < 2*energy(taps[10*frame:]) {
		return fmt.Errorf("%w: it does not die away", ErrNotAResponse)
	}
	// A single echo is loud for one frame, and a syllable for several.
	quietest := loudest
	for i := at + 1; i+1 < len(levels); i++ {
		if level := min(levels[i], levels[i+1]); level > 4*quietest && level > loudest/100 {
			return fmt.Errorf("%w: it swells again %.2f s after it starts", ErrNotAResponse, audio.Seconds(int64(i*frame)))
		}
		quietest = min(quietest, levels[i])
	}
	return nil
}
