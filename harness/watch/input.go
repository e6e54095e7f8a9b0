package watch

import (
	"context"
	"fmt"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// The kinds of input, as metrics name them.
const (
	sourceMicrophone = "microphone"
	SourceReplay     = "replay"
)

// An Input is where a watch's audio comes from. It may be opened again after it has failed.
type Input interface {
	Source() string
	Open(ctx context.Context) (Stream, error)
}

// A Stream is an open input. Next returns io.EOF at the end of a finite one.
type Stream interface {
	Name() string
	Next() (Block, error)
	Close()
}

// A Block is up to a second of audio, which nobody may change.
type Block struct {
	Samples []int16
	Gaps    int
	// File is the clip that a replay is playing.
	File string
}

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

// Microphone captures from a device.
type Microphone struct {
	Options mic.Options
	keeper  mic.Keeper
}

// Source implements Input.
func (*Microphone) Source() string { return sourceMicrophone }

// Open implements Input. It keeps to the device that it opened first, so that
// whatever becomes the default when that one is unplugged is never taken for it.
func (m *Microphone) Open(ctx context.Context) (Stream, error) {
	c, err := m.keeper.Open(ctx, m.Options)
	if err != nil {
		return nil, err
	}
	return microphoneStream{c, max(1, m.Options.Channel)}, nil
}

type microphoneStream struct {
	*mic.Capture
	channel int
}

func (c microphoneStream) Name() string {
	return fmt.Sprintf("%s (%s, %d Hz, channel %d of %d)", c.Device.ID, c.Device.Backend, c.Rate, c.channel, c.Channels)
}

func (c microphoneStream) Next() (Block, error) {
	b, err := c.Capture.Next()
	return Block{Samples: b.Samples, Gaps: b.Gaps}, err
}
