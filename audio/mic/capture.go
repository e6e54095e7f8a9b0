package mic

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/gen2brain/malgo"
	pulseclient "github.com/jfreymuth/pulse"
	"github.com/jfreymuth/pulse/proto"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/resample"
	"github.com/piwwbench/piwwbench/internal/child"
)

const (
	periodMilliseconds = 1000 * BlockLength / audio.SampleRate
	// capturePeriods lets this process be held up for a second. It adds no delay.
	capturePeriods = 12
	// queueBlocks is two seconds of audio.
	queueBlocks = 25
)

func floats(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

// An input is an open microphone that delivers nothing until it is started.
type input struct {
	rate, channels int
	start          func() error
}

func (s *system) capture(parent *child.Parent, r request) error {
	d, err := choose(r.candidates(s.devices), r.Options, false)
	if err != nil {
		return err
	}
	channel := max(1, r.Options.Channel)
	free, full := make(chan []float32, queueBlocks), make(chan []float32, queueBlocks)
	for range queueBlocks {
		free <- nil
	}
	// This runs on the sound system's thread, and never waits.
	deliver := func(samples []float32, channels int) {
		select {
		case block := <-free:
			for i := channel - 1; i < len(samples); i += channels {
				block = append(block, samples[i]*32768)
			}
			full <- block
		default:
			s.gaps.Add(1)
		}
	}
	in, err := s.openInput(d, r.Options, deliver)
	if err != nil {
		return err
	}
	if channel > in.channels {
		return fmt.Errorf("the microphone %q has no channel %d: it has %d", d.ID, channel, in.channels)
	}
	if err := in.start(); err != nil {
		return fmt.Errorf("starting the microphone %q: %w", d.ID, err)
	}
	if err := parent.Encode(message{Devices: []Device{d}, Rate: in.rate, Channels: in.channels}); err != nil {
		return err
	}

	ended := make(chan struct{})
	go func() {
		_ = parent.Decode(new(message)) // returns when the parent closes the pipe
		close(ended)
	}()
	convert := converter(in.rate)
	for {
		select {
		case <-ended:
			return nil
		case block := <-full:
			if err := parent.Encode(message{PCM: pcm.Bytes(convert(block)), Gaps: int(s.gaps.Swap(0))}); err != nil {
				return err
			}
			free <- block[:0]
		}
	}
}

func (s *system) openInput(d Device, opts Options, deliver func(samples []float32, channels int)) (input, error) {
	var channels int // the device's own number
	switch {
	case d.Backend == pulse && s.mostChannels(d) > 2:
		return openArray(d, opts.Rate, deliver)
	case d.Backend == alsa && opts.Channel > 2:
		// A card that offers several layouts would otherwise open as stereo.
		channels = maxChannels
	}
	device, err := s.open(d, opts.Rate, channels, func(_, in []byte, frames uint32) {
		if samples := floats(in); frames > 0 {
			deliver(samples, len(samples)/int(frames))
		}
	})
	if err != nil {
		return input{}, err
	}
	return input{int(device.SampleRate()), int(device.CaptureChannels()), device.Start}, nil
}

// mostChannels is 0 when the microphone does not say.
func (s *system) mostChannels(d Device) int {
	most := 0
	if context := s.contexts[d.Backend]; context != nil {
		info, _ := context.DeviceInfo(malgo.Capture, *deviceID(d), malgo.Shared)
		for _, f := range info.Formats {
			most = max(most, int(f.Channels))
		}
	}
	return most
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

// openArray opens a PulseAudio source of more than two channels without malgo.
// miniaudio asks for those in AIFF's speaker layout, which malgo cannot change,
// and the server then blends the microphones of an array to fit it.
func openArray(d Device, rate int, deliver func(samples []float32, channels int)) (input, error) {
	fail := func(err error) (input, error) {
		return input{}, fmt.Errorf("opening the microphone %q (%s): %w; set PULSE_SERVER, or use the %s backend", d.ID, d.Backend, err, alsa)
	}
	client, err := pulseclient.NewClient(pulseclient.ClientApplicationName("piwwbench"))
	if err != nil {
		return fail(err)
	}
	source, err := client.SourceByID(d.ID)
	if err != nil {
		return fail(err)
	}
	layout := source.Channels()
	// The server cuts its packets between frames.
	write := pulseclient.Float32Writer(func(samples []float32) (int, error) {
		deliver(samples, len(layout))
		return len(samples), nil
	})
	stream, err := client.NewRecord(write, pulseclient.RecordSource(source), pulseclient.RecordChannels(layout),
		pulseclient.RecordSampleRate(cmp.Or(rate, source.SampleRate())), pulseclient.RecordLatency(periodMilliseconds/1000.0),
		pulseclient.RecordRawOption(func(r *proto.CreateRecordStream) {
			r.NoMove, r.BufferMaxLength = true, capturePeriods*r.BufferFragSize
		}))
	if err != nil {
		return fail(err)
	}
	return input{stream.SampleRate(), len(layout), func() error { stream.Start(); return nil }}, nil
}
