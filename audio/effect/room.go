package effect

import (
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/rng"
)

func init() {
	register(definition{
		name:     "room",
		uses:     Inputs{Rooms: true},
		describe: func(values) string { return "spoken across a room" },
		start: func(_ values, s *Segment) func(*Block) error {
			r := &reverb{rooms: s.Rooms, order: make([]int, s.Rooms.Len())}
			for i := range r.order {
				r.order[i] = i
			}
			rng.Shuffle(rng.New(s.Seed, "rooms"), r.order)
			return r.apply
		},
	})
}

// reverb plays each clip of a segment in a room.
type reverb struct {
	rooms *room.Set
	// order deals the rooms out in turn. Drawing them would make a figure depend on how often the worst came up.
	order     []int
	convolver room.Convolver
	// ringing is the reverberation that has yet to be heard.
	ringing []float32
}

func (r *reverb) apply(b *Block) error {
	response, err := r.rooms.Response(r.order[b.Clip%len(r.order)])
	if err != nil {
		return err
	}
	b.Clarity = &response.Clarity
	// The lead is another recording, whose level must not decide the clip's.
	lead := withoutZeros(b.Samples[:b.From])
	r.play(lead, response, 0)
	r.ring(b.Samples[len(lead):b.From], nil, 0)
	gain := r.play(b.Samples[b.From:b.To], response, 0)
	r.play(b.Samples[b.To:], response, gain)
	return nil
}

// withoutZeros drops the digital silence at the end.
func withoutZeros(samples []int16) []int16 {
	for len(samples) > 0 && samples[len(samples)-1] == 0 {
		samples = samples[:len(samples)-1]
	}
	return samples
}

// play reverberates samples in place, and returns the gain that it used.
// A gain of 0 stands for the one that restores their energy.
func (r *reverb) play(samples []int16, response *room.Response, gain float32) float32 {
	dry := centre(samples, 0, len(samples))
	if dry.total == 0 {
		r.ring(samples, nil, 0)
		return gain
	}
	wet := r.convolver.Convolve(samples, response.Taps)
	if gain == 0 {
		gain = restoringGain(dry.total, wet)
	}
	r.ring(samples, wet, gain)
	return gain
}

// restoringGain is lower where the peak would clip: a room does not distort.
func restoringGain(dryEnergy float64, wet []float32) float32 {
	var energy, peak float64
	for _, v := range wet {
		square := float64(v) * float64(v)
		energy += square
		if square > peak {
			peak = square
		}
	}
	return float32(min(math.Sqrt(dryEnergy/energy), math.MaxInt16/math.Sqrt(peak)))
}

// ring fills samples with the start of wet and with what still rings, and keeps the rest of both for what follows.
func (r *reverb) ring(samples []int16, wet []float32, gain float32) {
	for i := range wet {
		wet[i] *= gain
	}
	if len(wet) < len(r.ringing) {
		wet = append(wet, make([]float32, len(r.ringing)-len(wet))...)
	}
	for i, v := range r.ringing {
		wet[i] += v
	}
	heard := min(len(samples), len(wet))
	for i, v := range wet[:heard] {
		samples[i] = pcm.Quantize(v)
	}
	clear(samples[heard:])
	r.ringing = slices.Clone(wet[heard:])
}
