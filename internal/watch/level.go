package watch

import (
	"math"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

const (
	// FloorDB stands for digital silence, which has no finite level.
	FloorDB = -100
	// clipLevel is just under full scale, where resampling leaves a flat top.
	clipLevel = 32700
	// No working microphone stays within one step of a constant for this long.
	mutedAfter = 5 * audio.SampleRate
)

// A Level sums up a stretch of audio.
type Level struct {
	Samples, Clipped int64
	energy           int64
	low, high        int16
}

// Add extends the stretch.
func (l *Level) Add(samples []int16) {
	if l.Samples == 0 && len(samples) > 0 {
		l.low, l.high = samples[0], samples[0]
	}
	for _, s := range samples {
		l.low, l.high = min(l.low, s), max(l.high, s)
		if s >= clipLevel || s <= -clipLevel {
			l.Clipped++
		}
	}
	l.Samples += int64(len(samples))
	l.energy += pcm.Energy(samples)
}

// RMS is the level in decibels relative to full scale.
func (l Level) RMS() float64 {
	return decibels(math.Sqrt(float64(l.energy) / float64(max(1, l.Samples))))
}

// Peak is the largest sample in decibels relative to full scale.
func (l Level) Peak() float64 { return decibels(max(float64(l.high), -float64(l.low))) }

// Clipping reports distortion. A sample or two at full scale is only a normalised recording.
func (l Level) Clipping() bool { return l.Clipped > 4 }

// Flat reports whether the stretch is digital silence, with or without an offset.
func (l Level) Flat() bool { return int(l.high)-int(l.low) <= 2 }

func decibels(amplitude float64) float64 { return max(FloorDB, 20*math.Log10(amplitude/32768)) }
