// Package mic captures from a microphone and plays through a speaker, with malgo.
//
// When a device vanishes, malgo reports nothing, hangs on closing, and may spin
// a core. So every device is opened in a process of its own, which is killed
// when it goes quiet. The program must call worker.Main.
//
// Only PulseAudio (or PipeWire's stand-in for it) and ALSA are used, and never
// a null device: one would deliver perfect silence that passes for a quiet room.
package mic

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/child"
)

const (
	// BlockLength is the usual number of samples in a block: 80 ms.
	BlockLength = 1280
	// maxChannels is the most that a microphone is opened with.
	maxChannels = 64
	// quietLimit is how long a device may deliver nothing before it counts as lost.
	quietLimit = 3 * time.Second
	// drainLimit is the same for a speaker, which has seconds of audio queued.
	drainLimit = 8 * time.Second
	// openLimit allows for a slow sound server on a busy board.
	openLimit = 20 * time.Second
)

// errLost is wrapped by the error from a device that stopped working.
var errLost = errors.New("the device was lost")

// Options choose a device. The zero value is the system's default.
type Options struct {
	// Device is an ID, or any part of a name or ID that only one device has.
	Device string `yaml:"device"`
	// Backend is "pulse" or "alsa". When empty, PulseAudio is tried first.
	Backend string `yaml:"backend"`
	// Channel is the channel to capture, from 1. It is the first when zero.
	Channel int `yaml:"channel"`
	// Rate is the sample rate to ask the device for. It is the device's own
	// when zero, and the nearest if the device lacks it. A PulseAudio speaker ignores it.
	Rate int `yaml:"rate"`
}

// Check reports options that no device could satisfy.
func (o Options) Check() error {
	switch {
	case o.Backend != "" && o.Backend != pulse && o.Backend != alsa:
		return fmt.Errorf("unknown backend %q: use %s or %s", o.Backend, pulse, alsa)
	case o.Channel < 0 || o.Channel > maxChannels:
		return fmt.Errorf("channel %d is outside 1 to %d", o.Channel, maxChannels)
	case o.Rate != 0 && (o.Rate < 8000 || o.Rate > 192000):
		return fmt.Errorf("a rate of %d Hz is outside 8000 to 192000", o.Rate)
	}
	return nil
}

// A Device is a microphone or a speaker.
type Device struct {
	Backend string `json:"backend"`
	ID      string `json:"id"`
	Name    string `json:"name"`
	// Speaker is false for a microphone.
	Speaker bool `json:"speaker"`
	Default bool `json:"default"`
}

// Kind is "microphone" or "speaker".
func (d Device) Kind() string { return kind(d.Speaker) }

// Devices lists the microphones and speakers of every backend that works.
func Devices(ctx context.Context) ([]Device, error) {
	p, first, err := start(ctx, request{Action: actionList})
	if err != nil {
		return nil, err
	}
	p.Stop()
	return first.Devices, nil
}

func start(ctx context.Context, r request) (*child.Process, message, error) {
	var first message
	if err := r.Options.Check(); err != nil {
		return nil, first, err
	}
	p, err := child.Start(ctx, role)
	if err != nil {
		return nil, first, err
	}
	if err = p.Send(r, openLimit); err == nil {
		err = p.Receive(&first, openLimit)
	}
	if err != nil {
		return nil, first, fmt.Errorf("the sound system: %w", err)
	}
	if first.Failure != "" {
		p.Stop()
		return nil, first, errors.New(first.Failure)
	}
	return p, first, nil
}

// receive returns the next message of a running device.
func receive(p *child.Process, limit time.Duration) (message, error) {
	var m message
	err := p.Receive(&m, limit)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return m, err
	case errors.Is(err, child.ErrSilent):
		return m, fmt.Errorf("%w: no audio for %v", errLost, limit)
	case err != nil:
		return m, fmt.Errorf("%w: %w", errLost, err)
	case m.Failure != "":
		p.Stop()
		return m, fmt.Errorf("%w: %s", errLost, m.Failure)
	}
	return m, nil
}

// A Capture is an open microphone. It must be closed.
type Capture struct {
	Device Device
	// Rate and Channels are what the device delivers, before conversion.
	Rate, Channels int

	process *child.Process
}

// A Block is captured audio, converted to 16 kHz mono.
type Block struct {
	Samples []int16
	// Gaps is how often audio was lost just before this block.
	Gaps int
}

// Open starts capturing.
func Open(ctx context.Context, opts Options) (*Capture, error) {
	return new(Keeper).Open(ctx, opts)
}

// A Keeper keeps to one microphone. Its zero value has not chosen one yet.
type Keeper struct{ chosen Device }

// Open is like [Open] until it succeeds. After that it opens the same device or
// fails, and never takes the new default or a device of a like name for it.
func (k *Keeper) Open(ctx context.Context, opts Options) (*Capture, error) {
	again := k.chosen != Device{}
	if again {
		opts.Device, opts.Backend = k.chosen.ID, k.chosen.Backend
	}
	p, first, err := start(ctx, request{Action: actionCapture, Options: opts, Again: again})
	if err != nil {
		return nil, err
	}
	k.chosen = first.Devices[0]
	return &Capture{Device: k.chosen, Rate: first.Rate, Channels: first.Channels, process: p}, nil
}

// Next waits for the next block, which is the caller's to keep. A caller that
// falls seconds behind loses audio, and sees a gap.
func (c *Capture) Next() (Block, error) {
	m, err := receive(c.process, quietLimit)
	return Block{Samples: pcm.Samples(m.PCM), Gaps: m.Gaps}, err
}

// Close releases the device.
func (c *Capture) Close() { c.process.Stop() }

// Play plays all of src and returns when the device has taken the last of it.
// gaps is how often the device ran dry on the way. started, if not nil, is
// called as the sound begins.
func Play(ctx context.Context, opts Options, src audio.Source, started func()) (gaps int, err error) {
	p, _, err := start(ctx, request{Action: actionPlay, Options: opts})
	if err != nil {
		return 0, err
	}
	defer p.Stop()
	var samples []int16
	for sent := 1; ; sent++ {
		if samples, err = audio.Append(samples[:0], src, BlockLength); err != nil {
			return gaps, err
		}
		// Each block is answered once there was room for it, and the empty one when all has been played.
		if err := p.Send(message{PCM: pcm.Bytes(samples)}, quietLimit); err != nil {
			return gaps, err
		}
		// The device starts on a full queue, or on all there is.
		if started != nil && (sent == queueBlocks || sent < queueBlocks && len(samples) == 0) {
			started()
		}
		m, err := receive(p, drainLimit)
		gaps += m.Gaps
		if err != nil || len(samples) == 0 {
			return gaps, err
		}
	}
}
