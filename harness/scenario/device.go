package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/metrics"
)

const (
	// answerLimit is how long a listener has to answer a request, and to return to an earlier status.
	answerLimit = 10 * time.Second
	// classicSTTLimit is how long the classic listener's result is waited for. It sends nothing for an empty transcript.
	classicSTTLimit = 20 * time.Second
	// askEvery is the pause between two questions to a listener that is being waited for.
	askEvery = 250 * time.Millisecond
	// ownKey marks the context of the runner's own requests, and so of their replies, which are no part of a scenario.
	ownKey = "piwwbench_runner"
)

// A device is a running listener, as its bus shows it.
type device struct {
	client *bus.Client
	kind   string
	// volume is the message with which dinkum last turned the volume back up after a recording, if it does so.
	volume *bus.Message
	// recording and transcribingSince follow a listener that cannot be asked for its state.
	recording         atomic.Bool
	transcribingSince atomic.Pointer[time.Time]
}

func newDevice(client *bus.Client, kind string) *device {
	d := &device{client: client, kind: kind}
	client.Subscribe(bus.All, d.follow)
	return d
}

// A status is what a listener says of itself. Only dinkum has a mode and a state, and the simple listener says nothing.
type status struct {
	muted       bool
	mode, state string
}

// inCommand reports whether a command is being recorded or transcribed. Dinkum leaves these states after it has sent the result.
func (s status) inCommand() bool {
	return slices.Contains([]string{"confirmation", "before_cmd", "in_cmd", "after_cmd"}, s.state)
}

func (s status) inRecordingMode() bool { return s.state == "recording" }

func (s status) asleep() bool { return s.state == "sleeping" || s.state == "wake_up" }

// resting names the state for state.set. States that the listener moves between by itself share a name.
func (s status) resting() string {
	switch {
	case s.asleep():
		return "sleeping"
	case s.state == "pre_wake_vad", s.state == "continuous" && s.mode != "wakeword":
		return "wakeword"
	}
	return s.state
}

func (d *device) request(ctx context.Context, msgType string, data bus.Object, replyType string) (bus.Object, error) {
	ctx, stop := context.WithTimeout(ctx, answerLimit)
	defer stop()
	reply, err := bus.Request(ctx, d.client, bus.Message{Type: msgType, Data: data, Context: bus.Object{ownKey: true}}, replyType)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("no %s listener answers on the bus (%s had no reply in %v): is it running, and is it of that kind?", d.kind, msgType, answerLimit)
	}
	return reply.Data, err
}

func (d *device) status(ctx context.Context) (status, error) {
	var s status
	if d.kind == listener.KindSimple {
		return s, nil
	}
	mic, err := d.request(ctx, "mycroft.mic.get_status", nil, "mycroft.mic.get_status.response")
	if err != nil {
		return s, err
	}
	s.muted = mic["muted"] == true
	if d.kind != listener.KindDinkum {
		return s, nil
	}
	loop, err := d.request(ctx, "recognizer_loop:state.get", nil, "recognizer_loop:state")
	s.mode, _ = loop["mode"].(string)
	s.state, _ = loop["state"].(string)
	return s, err
}

// busy reports whether a command's result is still to come.
func (d *device) busy(ctx context.Context) (bool, error) {
	// Dinkum is asked, because in continuous mode it does not announce a recording.
	if d.kind == listener.KindDinkum {
		s, err := d.status(ctx)
		return s.inCommand(), err
	}
	if d.recording.Load() {
		return true, nil
	}
	since := d.transcribingSince.Load()
	return since != nil && time.Since(*since) < classicSTTLimit, nil
}

// follow notes the start and the end of a command on a listener that cannot be asked.
func (d *device) follow(m bus.Message) {
	switch bus.OldName(m.Type) {
	case bus.RecordBegin:
		d.recording.Store(true)
	case bus.RecordEnd:
		// The simple listener ends a recording after its result, and the classic one before.
		if d.kind == listener.KindClassic {
			d.transcribingSince.Store(new(time.Now()))
		}
		d.recording.Store(false)
	case bus.Utterance, bus.Unknown, bus.ClassicUnknown, "enclosure.notify.no_internet":
		d.transcribingSince.Store(nil)
	}
}

// learnVolume keeps the change of volume that came with the end of a recording.
func (d *device) learnVolume(messages []metrics.Captured) {
	var latest *bus.Message
	for _, m := range messages {
		switch {
		case m.Type == "mycroft.volume.set" && m.Context["skill_id"] == "dinkum-listener":
			latest = &bus.Message{Type: m.Type, Data: m.Data, Context: m.Context}
		case m.Type == bus.RecordBegin:
			latest = nil
		case m.Type == bus.RecordEnd && latest != nil:
			d.volume = latest
		}
	}
}

// restore brings back the status from before a scenario, even after Ctrl-C: the device is somebody's assistant.
func (d *device) restore(ctx context.Context, before status, s *script) error {
	ctx = context.WithoutCancel(ctx)
	// The classic listener does not say whether it sleeps.
	if d.kind == listener.KindClassic && s.sends(bus.Sleep) {
		if err := d.client.Emit(bus.Message{Type: "recognizer_loop:wake_up"}); err != nil {
			return err
		}
	}
	for started := time.Now(); ; {
		// A listener handles requests side by side, so the last ones need a moment to take effect.
		if err := pace.Sleep(ctx, askEvery); err != nil {
			return err
		}
		now, err := d.status(ctx)
		if err != nil {
			return err
		}
		if now.muted == before.muted && now.mode == before.mode && now.resting() == before.resting() {
			return nil
		}
		if time.Since(started) > answerLimit {
			return fmt.Errorf("the listener could not be put back: it was %+v, and is %+v", before, now)
		}
		if err := d.change(ctx, now, before); err != nil {
			return err
		}
	}
}

// change asks for one status in place of another. The one that is wanted is never muted.
func (d *device) change(ctx context.Context, from, to status) error {
	if from.muted {
		if err := d.client.Emit(bus.Message{Type: "mycroft.mic.unmute"}); err != nil {
			return err
		}
	}
	if from.mode == to.mode && from.resting() == to.resting() {
		return nil
	}
	// The mode goes first, because it decides what a state becomes. Setting the
	// state drops an open recording, which record_stop would save on the device.
	for _, data := range []bus.Object{{"mode": to.mode}, {"state": to.resting()}} {
		if _, err := d.request(ctx, "recognizer_loop:state.set", data, "recognizer_loop:state"); err != nil {
			return err
		}
	}
	// Dinkum turns the volume down for a recording, and not up again for one that is dropped.
	if d.volume != nil && (from.inRecordingMode() || from.inCommand()) {
		return d.client.Emit(*d.volume)
	}
	return nil
}

// sends reports whether the scenario sends a type of message, under either of its names.
func (s *script) sends(msgType string) bool {
	return slices.ContainsFunc(s.Inject, func(i injection) bool { return bus.OldName(i.Message.Type) == msgType }) ||
		slices.ContainsFunc(s.Turns, func(t turn) bool { return bus.OldName(t.Message.Type) == msgType })
}
