package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/metrics"
)

// installed runs scenarios against a Remote.
type installed struct {
	opts   Options
	client *bus.Client
	// deaf says why nothing can be judged any more.
	deaf error
}

func (in *installed) close() {
	if in.client != nil {
		in.client.Close()
	}
}

func (in *installed) variants(ctx context.Context, s *script, kind string, samples []int16) ([]variant, error) {
	return []variant{{play: func(r *metrics.ScenarioResult) error {
		if in.client == nil && in.deaf == nil {
			in.opts.Log.Warn("this speaks to the installed assistant: its skills will act on what is said")
			if in.client, in.deaf = bus.Dial(ctx, in.opts.Remote.URL); in.deaf == nil {
				in.deaf = in.prove(ctx, kind)
			}
		}
		if in.deaf != nil {
			return in.deaf
		}
		return in.play(ctx, s, kind, samples, r)
	}}}, nil
}

func (in *installed) play(ctx context.Context, s *script, kind string, samples []int16, r *metrics.ScenarioResult) (err error) {
	skipped := in.client.Skipped()
	var fault string
	r.Messages, fault, err = in.exchange(ctx, s, samples)
	if fault != "" {
		r.Reasons = append(r.Reasons, fault)
	}
	if n := in.client.Skipped() - skipped; n > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d frames on the bus were oversized or were not messages, and were skipped", n))
	}
	if errors.Is(err, bus.ErrLost) {
		in.deaf = err
	}
	if restoreErr := in.restore(ctx, s, r.Messages); err != nil || restoreErr != nil {
		return cmp.Or(err, restoreErr)
	}
	// That something did not happen means nothing, if the listener died meanwhile.
	for _, e := range s.expected(kind) {
		if len(e.Absent) > 0 || slices.Contains(slices.Collect(maps.Values(e.Count)), 0) {
			in.deaf = in.prove(ctx, kind)
			return in.deaf
		}
	}
	return nil
}

// exchange plays the audio and takes the turns.
func (in *installed) exchange(ctx context.Context, s *script, samples []int16) (messages []metrics.Captured, fault string, err error) {
	if err := in.client.Sync(ctx); err != nil {
		return nil, "", err
	}
	c := s.capture(in.client, stopwatch())
	if len(samples) > 0 {
		started := func() { c.SetClock(stopwatch()) }
		if err = in.opts.Remote.send(ctx, samples, s.injections(), started, c.Inject); err == nil {
			err = pace.Sleep(ctx, cmp.Or(in.opts.Remote.Settle, DefaultSettle))
		}
	}
	if err == nil {
		fault, err = s.converse(ctx, c, false)
	}
	messages, finishErr := finish(ctx, in.client, c)
	return messages, fault, cmp.Or(finishErr, err)
}

// stopwatch returns a clock that starts now.
func stopwatch() func() float64 {
	zero := time.Now()
	return func() float64 { return time.Since(zero).Round(time.Millisecond).Seconds() }
}

// restore undoes a scenario's sleep, mute or recording, even after Ctrl-C: the device is somebody's assistant.
func (in *installed) restore(ctx context.Context, s *script, captured []metrics.Captured) error {
	var sent []string
	for _, i := range s.Inject {
		sent = append(sent, i.Message.Type)
	}
	for _, t := range s.Turns {
		sent = append(sent, t.Message.Type)
	}
	var undo []bus.Message
	for _, msgType := range sent {
		if msgType == "mycroft.mic.mute" || msgType == "mycroft.mic.mute.toggle" {
			undo = append(undo, bus.Message{Type: "mycroft.mic.unmute"})
		}
	}
	if recording(captured) {
		undo = append(undo, bus.Message{Type: "recognizer_loop:record_stop"})
	}
	if named(sent, bus.Sleep) || named(sent, "recognizer_loop:state.set") {
		undo = append(undo, bus.Message{Type: "recognizer_loop:wake_up"})
	}
	for _, m := range undo {
		if err := in.client.Emit(m); err != nil {
			return err
		}
	}
	if len(undo) == 0 {
		return nil
	}
	return pace.Sleep(ctx, time.Second)
}

// recording reports whether the last recording was left open.
func recording(messages []metrics.Captured) bool {
	edges := only(messages, func(c metrics.Captured) bool { return c.Type == bus.RecordBegin || c.Type == bus.RecordEnd })
	return len(edges) > 0 && edges[len(edges)-1].Type == bus.RecordBegin
}

// The silence around a probe's wake word, in samples. The lead outlasts the classic
// listener's calibration, and the tail every listener's wait for a command.
var probeLead, probeTail = 2 * audio.SampleRate, 4 * audio.SampleRate

// prove shows that the listener is alive and hears, so that a dead one passes nothing.
func (in *installed) prove(ctx context.Context, kind string) error {
	in.opts.Log.Info("checking that the listener hears its wake word")
	// The simple listener answers no request.
	if kind != listener.KindSimple {
		asking, stop := context.WithTimeout(ctx, 10*time.Second)
		defer stop()
		status, err := bus.Request(asking, in.client, bus.Message{Type: "mycroft.mic.get_status"}, "mycroft.mic.get_status.response")
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf("no %s listener answers on the bus: is it running, and is it of that kind?", kind)
		case err != nil:
			return err
		case status.Data["muted"] == true:
			return errors.New("the listener's microphone is muted")
		}
	}
	wake, err := readSample("wake", in.opts.WakeAudio)
	if err != nil {
		return err
	}
	probe := &script{}
	messages, _, err := in.exchange(ctx, probe, slices.Concat(make([]int16, probeLead), wake, make([]int16, probeTail)))
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(messages, func(c metrics.Captured) bool { return c.Type == bus.WakeWord || c.Type == bus.RecordBegin }) {
		return fmt.Errorf("the listener did not wake on %s: check that the audio reaches its microphone, and give a recording of its wake word with --wake-audio",
			cmp.Or(in.opts.WakeAudio, `the sample's "alexa"`))
	}
	return in.restore(ctx, probe, messages)
}
