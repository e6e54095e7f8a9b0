package watch

import (
	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	// clipLevel is just under full scale, where resampling leaves a flat top.
	clipLevel = 32700
	// No working microphone stays within one step of a constant for this long.
	mutedAfter = 5 * audio.SampleRate
)

// A Level sums up a stretch of a microphone's audio.
type Level struct {
	pcm.Level
	Clipped int64
}

// Add extends the stretch.
func (l *Level) Add(samples []int16) {
	l.Level.Add(samples)
	for _, s := range samples {
		if s >= clipLevel || s <= -clipLevel {
			l.Clipped++
		}
	}
}

// Clipping reports distortion. A sample or two at full scale is only a normalised recording.
func (l Level) Clipping() bool { return l.Clipped > 4 }
