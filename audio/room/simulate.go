package room

import (
	"fmt"
	"math"
	"sync"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/rng"
)

// homeRT60s are log-normal, with the quartiles of 30 measured homes: 0.43, 0.59 and 0.80 s.
var homeRT60s = []float64{
	0.22, 0.28, 0.31, 0.34, 0.37, 0.39, 0.41, 0.43, 0.45, 0.47, 0.49, 0.52, 0.54, 0.56, 0.58,
	0.60, 0.63, 0.65, 0.68, 0.70, 0.73, 0.77, 0.80, 0.85, 0.89, 0.95, 1.02, 1.11, 1.26, 1.57,
}

// distances are from the talker to the microphone, in metres. The rooms take them in turn.
var distances = []float64{0.4, 2, 1, 4, 1.25}

// criticalDistance is where a voice's direct sound is as loud as the reverberation, in metres.
// Larger rooms of a home ring longer, so it is about the same in all.
const criticalDistance = 0.75

// Simulated returns the built-in rooms, which span real homes.
var Simulated = sync.OnceValue(func() *Set {
	s := &Set{}
	for i, rt60 := range homeRT60s {
		s.add(entry{response: simulate(rt60, distances[i%len(distances)])})
	}
	return s
})

// simulate follows Polack's model, in which reverberation is noise that decays exponentially.
func simulate(rt60, metres float64) *Response {
	purpose := fmt.Sprintf("simulated: RT60 %.2f s, at %g m", rt60, metres)
	samples := reverberation(rng.New(0, purpose), rt60)
	samples[0] = float32(math.Sqrt(energy(samples)) * criticalDistance / metres)
	response, err := NewResponse(samples)
	if err != nil {
		panic(err) // the rooms are constants, and a test makes them all
	}
	return response
}

// reverberation starts as single reflections that grow dense, and loses its treble sooner than its bass, as in a furnished room.
func reverberation(random rng.Stream, rt60 float64) []float32 {
	const (
		firstReflection = audio.SampleRate / 400
		denseAt         = audio.SampleRate / 25
		// smoothing is that of a one-pole filter at about 2 kHz, which parts bass from treble.
		smoothing = 0.55
	)
	uniform := func() float64 { return float64(random.Below(1<<30)) / (1 << 30) }
	samples := make([]float32, int(1.2*rt60*audio.SampleRate))
	var bass float64
	for i := firstReflection; i < len(samples); i++ {
		var reflection float64
		if density := min(1, math.Pow(float64(i)/denseAt, 2)+0.02); uniform() < density {
			reflection = (2*uniform() - 1) / math.Sqrt(density)
		}
		bass += smoothing * (reflection - bass)
		decays := float64(i) / audio.SampleRate / rt60
		v := bass*math.Pow(1000, -decays/1.05) + (reflection-bass)*math.Pow(1000, -decays/0.7)
		// Architectures differ in the last bits of that sum, and this rounding hides them.
		samples[i] = float32(math.Round(v * (1 << 16)))
	}
	return samples
}
