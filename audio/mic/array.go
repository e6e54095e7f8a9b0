package mic

import (
	"cmp"
	"fmt"

	pulseclient "github.com/jfreymuth/pulse"
	"github.com/jfreymuth/pulse/proto"
)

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
