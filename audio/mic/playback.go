package mic

import (
	"fmt"

	"github.com/gen2brain/malgo"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/resample"
	"github.com/piwwbench/piwwbench/internal/child"
)

func (s *system) play(parent *child.Parent, opts Options) error {
	d, err := choose(s.devices, opts, true)
	if err != nil {
		return err
	}
	queue, played := make(chan []float32, queueBlocks), make(chan struct{})
	rate, channels := opts.Rate, 0
	if d.Backend == pulse {
		// miniaudio starts a stream with one write of at most 64 KB, and the server waits
		// for a whole period before it plays or asks for more. So the server converts.
		rate, channels = audio.SampleRate, 1
	}
	device, err := s.open(d, rate, channels, s.player(queue, played))
	if err != nil {
		return err
	}
	rate = int(device.SampleRate())
	resampler := resample.New(audio.SampleRate, rate)
	for reply := (message{Devices: []Device{d}}); ; reply = (message{Gaps: int(s.gaps.Swap(0))}) {
		var m message
		if parent.Encode(reply) != nil || parent.Decode(&m) != nil {
			return nil //nolint:nilerr // closing the pipes is how the parent says stop
		}
		last := len(m.PCM) == 0
		var block []float32
		for _, sample := range pcm.Samples(m.PCM) {
			block = append(block, float32(sample)/32768)
		}
		if last {
			// Silence pushes the end through the filter and the device's own buffer.
			block = make([]float32, 3*audio.SampleRate/2)
		}
		if rate != audio.SampleRate {
			block = resampler.Process(nil, block)
		}
		queue <- block
		// Starting on a full queue keeps the first callbacks from running dry.
		if (last || len(queue) == queueBlocks) && !device.IsStarted() {
			if err := device.Start(); err != nil {
				return fmt.Errorf("starting the speaker %q: %w", d.ID, err)
			}
		}
		if last {
			close(queue)
			<-played
		}
	}
}

// player returns the callback that plays the queue on every channel, and closes
// played at its end. It runs on the sound system's thread, and never waits.
func (s *system) player(queue <-chan []float32, played chan<- struct{}) malgo.DataProc {
	var block []float32
	var ended bool
	return func(out, _ []byte, frames uint32) {
		samples := floats(out)
		channels := len(samples) / max(1, int(frames))
		for len(samples) > 0 && !ended {
			if len(block) > 0 {
				for i := range channels {
					samples[i] = block[0]
				}
				samples, block = samples[channels:], block[1:]
				continue
			}
			select {
			case next, ok := <-queue:
				if block, ended = next, !ok; ended {
					close(played)
				}
			default:
				s.gaps.Add(1)
				return
			}
		}
	}
}
