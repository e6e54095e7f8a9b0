package mic

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/gen2brain/malgo"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/pcm"
	"github.com/piwwbench/piwwbench/internal/resample"
)

// queueBlocks is two seconds of audio.
const queueBlocks = 25

func floats(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

func (s *system) capture(parent *child.Parent, opts Options) error {
	d, err := choose(s.devices, opts, false)
	if err != nil {
		return err
	}
	channel := max(1, opts.Channel)
	free, full := make(chan []float32, queueBlocks), make(chan []float32, queueBlocks)
	for range queueBlocks {
		free <- nil
	}
	// This runs on the sound system's thread, and never waits.
	callback := func(_, in []byte, frames uint32) {
		select {
		case block := <-free:
			samples := floats(in)
			for i := channel - 1; i < len(samples); i += len(samples) / int(frames) {
				block = append(block, samples[i]*32768)
			}
			full <- block
		default:
			s.gaps.Add(1)
		}
	}
	device, err := s.open(d, opts.Rate, s.channelsFor(d, channel), callback)
	if err != nil {
		return err
	}
	rate, channels := int(device.SampleRate()), int(device.CaptureChannels())
	if channel > channels {
		return fmt.Errorf("the microphone %q has no channel %d: it has %d", d.ID, channel, channels)
	}
	if err := device.Start(); err != nil {
		return fmt.Errorf("starting the microphone %q: %w", d.ID, err)
	}
	if err := parent.Encode(message{Devices: []Device{d}, Rate: rate, Channels: channels}); err != nil {
		return err
	}

	ended := make(chan error, 2)
	go func() {
		_ = parent.Decode(new(message)) // returns when the parent closes the pipe
		ended <- nil
	}()
	if d.Backend == pulse {
		go func() { ended <- s.awaitRemoval(d) }()
	}
	convert := converter(rate)
	for {
		select {
		case err := <-ended:
			return err
		case block := <-full:
			if err := parent.Encode(message{PCM: pcm.Bytes(convert(block)), Gaps: int(s.gaps.Swap(0))}); err != nil {
				return err
			}
			free <- block[:0]
		}
	}
}

// channelsFor returns how many channels to ask for, or 0 for the device's own
// number. An ALSA card that offers several layouts would otherwise open as stereo.
func (s *system) channelsFor(d Device, channel int) int {
	if d.Backend != alsa || channel <= 2 || s.contexts[alsa] == nil {
		return 0
	}
	info, _ := s.contexts[alsa].DeviceInfo(malgo.Capture, *deviceID(d), malgo.Shared)
	most := 0
	for _, f := range info.Formats {
		most = max(most, int(f.Channels))
	}
	return most
}

// awaitRemoval returns when the device is gone. PulseAudio moves the stream of
// an unplugged microphone to any other source, without a word.
func (s *system) awaitRemoval(d Device) error {
	for {
		time.Sleep(2 * time.Second)
		devices, err := s.list(pulse, malgo.Capture)
		if err != nil || !slices.ContainsFunc(devices, func(other Device) bool { return other.ID == d.ID }) {
			return errors.New("PulseAudio does not list it any more")
		}
	}
}

// converter returns a function from blocks at a rate to 16 kHz samples, which
// are valid until its next call.
func converter(rate int) func([]float32) []int16 {
	var resampler *resample.Resampler
	if rate != audio.SampleRate {
		resampler = resample.New(rate, audio.SampleRate)
	}
	var converted []float32
	var samples []int16
	return func(block []float32) []int16 {
		if resampler != nil {
			converted = resampler.Process(converted[:0], block)
			block = converted
		}
		samples = samples[:0]
		for _, v := range block {
			samples = append(samples, pcm.Quantize(v))
		}
		return samples
	}
}
