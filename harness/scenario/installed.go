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
	"github.com/piwwbench/piwwbench/metrics"
)

// installed runs scenarios against a Remote.
type installed struct {
	opts   Options
	device *device
	// deaf says why nothing can be judged any more.
	deaf error
}

// errNoResult ends a run, since the result could come during any later scenario.
var errNoResult = errors.New("the listener's recording had no result")

func (in *installed) close() {
	if in.device != nil {
		in.device.client.Close()
	}
}

func (in *installed) variants(ctx context.Context, s *script, kind string, samples []int16) ([]variant, error) {
	return []variant{{play: func(r *metrics.ScenarioResult) error {
		if in.device == nil && in.deaf == nil {
			in.deaf = in.connect(ctx, kind)
		}
		if in.deaf != nil {
			return in.deaf
		}
		return in.play(ctx, s, samples, r)
	}}}, nil
}

func (in *installed) connect(ctx context.Context, kind string) error {
	in.opts.Log.Warn("this speaks to the installed assistant: its skills will act on what is said")
	client, err := bus.Dial(ctx, in.opts.Remote.URL)
	if err != nil {
		return err
	}
	in.device = newDevice(client, kind)
	return in.prove(ctx)
}

func (in *installed) play(ctx context.Context, s *script, samples []int16, r *metrics.ScenarioResult) error {
	skipped := in.device.client.Skipped()
	err := in.visit(ctx, s, samples, r)
	if n := in.device.client.Skipped() - skipped; n > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d frames on the bus were oversized or were not messages, and were skipped", n))
	}
	if errors.Is(err, bus.ErrLost) || errors.Is(err, errNoResult) {
		in.deaf = err
	}
	if err != nil {
		return err
	}
	// That something did not happen means nothing, if the listener died meanwhile.
	for _, e := range s.expected(in.device.kind) {
		if len(e.Absent) > 0 || slices.Contains(slices.Collect(maps.Values(e.Count)), 0) {
			in.deaf = in.prove(ctx)
			return in.deaf
		}
	}
	return nil
}

// visit plays a scenario into r, and leaves the listener as it was.
func (in *installed) visit(ctx context.Context, s *script, samples []int16, r *metrics.ScenarioResult) error {
	before, err := in.ready(ctx)
	if err != nil {
		return err
	}
	if before.asleep() {
		r.Notes = append(r.Notes, "the listener was asleep when the scenario began")
	}
	err = in.exchange(ctx, s, samples, r)
	in.device.learnVolume(r.Messages)
	if restoreErr := in.device.restore(ctx, before, s); restoreErr != nil {
		// This is logged too, because an interrupted scenario has no result.
		in.opts.Log.Warn("the listener may not be as it was: check its mode, state and mute", "reason", restoreErr)
		in.deaf = restoreErr
		return cmp.Or(err, restoreErr)
	}
	return err
}

// ready returns the listener's status, once it has finished with any command of somebody else's.
func (in *installed) ready(ctx context.Context) (status, error) {
	for deadline := time.Now().Add(in.opts.Remote.resultLimit()); ; {
		s, err := in.device.status(ctx)
		switch {
		case err != nil:
			return s, err
		case s.muted:
			return s, errors.New("the listener's microphone is muted")
		case s.inRecordingMode():
			return s, errors.New("the listener is in recording mode: end that recording first")
		case !s.inCommand():
			return s, nil
		}
		if err := in.linger(ctx, deadline); err != nil {
			return s, err
		}
	}
}

// exchange captures what the bus carries during a scenario.
func (in *installed) exchange(ctx context.Context, s *script, samples []int16, r *metrics.ScenarioResult) error {
	client := in.device.client
	if err := client.Sync(ctx); err != nil {
		return err
	}
	c := s.capture(client, stopwatch())
	fault, err := in.perform(ctx, s, samples, c)
	if fault != "" {
		r.Reasons = append(r.Reasons, fault)
	}
	messages, finishErr := finish(ctx, client, c)
	r.Messages = slices.DeleteFunc(messages, func(m metrics.Captured) bool { return m.Context[ownKey] == true })
	return cmp.Or(finishErr, err)
}

// perform plays the audio and takes the turns, and waits for the results of both.
func (in *installed) perform(ctx context.Context, s *script, samples []int16, c *bus.CaptureSession) (fault string, err error) {
	if len(samples) > 0 {
		started := func() { c.SetClock(stopwatch()) }
		if err := in.opts.Remote.send(ctx, samples, s.injections(), started, c.Inject); err != nil {
			return "", err
		}
		if err := pace.Sleep(ctx, in.opts.Remote.settle()); err != nil {
			return "", err
		}
		if err := in.awaitResults(ctx); err != nil {
			return "", err
		}
	}
	if len(s.Turns) == 0 {
		return "", nil
	}
	if fault, err = s.converse(ctx, c, false); err != nil {
		return "", err
	}
	return fault, in.awaitResults(ctx)
}

// awaitResults returns when no command is being recorded or transcribed. After a late result it
// lets the listener settle again, since more commands may be in the audio that queued up meanwhile.
func (in *installed) awaitResults(ctx context.Context) error {
	deadline := time.Now().Add(in.opts.Remote.resultLimit())
	for settled := true; ; {
		busy, err := in.device.busy(ctx)
		switch {
		case err != nil:
			return err
		case busy:
			err = in.linger(ctx, deadline)
		case settled:
			// The replies must have passed the capture before a turn can take one for its own.
			return in.device.client.Sync(ctx)
		default:
			err = pace.Sleep(ctx, in.opts.Remote.settle())
		}
		if err != nil {
			return err
		}
		settled = !busy
	}
}

// linger gives a busy listener a little more time, unless the deadline has passed.
func (in *installed) linger(ctx context.Context, deadline time.Time) error {
	if time.Now().After(deadline) {
		return fmt.Errorf("%w within %v: check its microphone and its STT, or allow more time with --settle", errNoResult, in.opts.Remote.resultLimit())
	}
	select {
	case <-in.device.client.Lost():
		return in.device.client.Sync(ctx)
	default:
		return in.opts.Remote.pause(ctx)
	}
}

// stopwatch returns a clock that starts now.
func stopwatch() func() float64 {
	zero := time.Now()
	return func() float64 { return time.Since(zero).Round(time.Millisecond).Seconds() }
}

// The silence around a probe's wake word, in samples. The lead outlasts the classic
// listener's calibration, and the tail every listener's wait for a command.
var probeLead, probeTail = 2 * audio.SampleRate, 4 * audio.SampleRate

// prove shows that the listener is alive and hears, so that a dead one passes nothing.
func (in *installed) prove(ctx context.Context) error {
	in.opts.Log.Info("checking that the listener hears its wake word")
	wake, err := readSample("wake", in.opts.WakeAudio)
	if err != nil {
		return err
	}
	var probe metrics.ScenarioResult
	if err := in.visit(ctx, &script{}, slices.Concat(make([]int16, probeLead), wake, make([]int16, probeTail)), &probe); err != nil {
		return err
	}
	if !slices.ContainsFunc(probe.Messages, func(c metrics.Captured) bool { return c.Type == bus.WakeWord || c.Type == bus.RecordBegin }) {
		return fmt.Errorf("the listener did not wake on %s: check that the audio reaches its microphone, and give a recording of its wake word with --wake-audio",
			cmp.Or(in.opts.WakeAudio, `the sample's "alexa"`))
	}
	return nil
}

// recording reports whether the last recording was left open.
func recording(messages []metrics.Captured) bool {
	edges := only(messages, func(c metrics.Captured) bool { return c.Type == bus.RecordBegin || c.Type == bus.RecordEnd })
	return len(edges) > 0 && edges[len(edges)-1].Type == bus.RecordBegin
}
