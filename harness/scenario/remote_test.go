package scenario_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/bus/bustest"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

// A device stands for an installed listener that takes files from a folder.
// These tests are of the runner; internal/test/system has one with a whole listener.
type device struct {
	server      *bustest.Server
	client      *bus.Client
	remote      scenario.Remote
	mute, files atomic.Int32
}

// newDevice calls onFile with the number of each file that arrives, from 1. The first is the runner's probe.
func newDevice(t *testing.T, onFile func(d *device, n int32)) *device {
	d := &device{server: bustest.NewServer(t)}
	d.remote = scenario.Remote{URL: d.server.URL, Folder: t.TempDir(), Settle: time.Second}
	var err error
	d.client, err = bus.Dial(t.Context(), d.server.URL)
	must.OK(t, err)
	t.Cleanup(d.client.Close)
	d.client.Subscribe("mycroft.mic.get_status", func(m bus.Message) { _ = d.client.Emit(m.Response(bus.Object{"muted": d.mute.Load() > 0})) })
	d.client.Subscribe("mycroft.mic.mute", func(bus.Message) { d.mute.Store(1) })
	d.client.Subscribe("mycroft.mic.unmute", func(bus.Message) { d.mute.Store(0) })
	must.OK(t, d.client.Sync(t.Context()))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			files, _ := filepath.Glob(filepath.Join(d.remote.Folder, "*.wav"))
			for _, file := range files {
				_ = os.Remove(file)
				onFile(d, d.files.Add(1))
			}
		}
	})
	return d
}

func (d *device) say(types ...string) {
	for _, msgType := range types {
		_ = d.client.Emit(bus.Message{Type: msgType})
	}
}

func TestInstalledListener(t *testing.T) {
	t.Parallel()
	const quiet = "audio: [{silence: 1}]\nexpect: {absent: [recognizer_loop:wakeword]}"
	wakesOnProbe := func(then func(*device)) func(*device, int32) {
		return func(d *device, n int32) {
			if n == 1 {
				d.say(bus.WakeWord)
			} else {
				then(d)
			}
		}
	}
	cases := map[string]struct {
		text            string
		onFile          func(*device, int32)
		outcome, reason string
	}{
		"renamed and doubled topics": {
			"audio: [{silence: 1}]\ninject: [{at: 0, type: mycroft.mic.mute}]\nexpect: {sequence: [recognizer_loop:record_begin, recognizer_loop:record_end]}",
			wakesOnProbe(func(d *device) {
				d.server.Send("{not json")
				d.say("ovos.listener.record.started", bus.RecordBegin, "gui.page.show", "ovos.listener.record.ended")
			}), metrics.Passed, "1 frames on the bus"},
		"deaf from the start":  {quiet, func(*device, int32) {}, metrics.Broken, "did not wake"},
		"dies after the probe": {quiet, wakesOnProbe(func(*device) {}), metrics.Broken, "did not wake"},
		"bus drops":            {quiet, wakesOnProbe(func(d *device) { d.server.Drop() }), metrics.Broken, "was lost"},
		"flood": {quiet, wakesOnProbe(func(d *device) {
			for range 20 {
				d.server.Send(`{"type": "spam", "data": {"x": "` + strings.Repeat("x", 1<<20) + `"}}`)
			}
		}), metrics.Broken, "in one capture"},
	}
	// These mostly wait, so they all run at once whatever -parallel is.
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				d := newDevice(t, c.onFile)
				r := run(t, parse(t, c.text), scenario.Options{Remote: &d.remote}).Scenarios[0]
				if got := strings.Join(append(r.Reasons, r.Notes...), "\n"); r.Outcome != c.outcome || !strings.Contains(got, c.reason) {
					t.Errorf("%s with %q, want %s with %q", r.Outcome, got, c.outcome, c.reason)
				}
				if d.mute.Load() != 0 {
					t.Error("the device was left muted")
				}
			})
		})
	}
	running.Wait()
}

func TestKeysThatCannotApplyRemotely(t *testing.T) {
	remote := &scenario.Remote{URL: bus.DefaultURL, Folder: t.TempDir()}
	for text, want := range map[string]string{
		scripted + "expect: {present: a}":                                 "config, transcripts, vad, wake_at cannot apply",
		"audio: [{silence: 1}]\nexpect: {present: [{type: a, after: 1}]}": "time bounds need a speaker",
	} {
		if err := scenario.Check(parse(t, text), scenario.Options{Remote: remote}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must.OK(t, scenario.Check(scenario.Starter(), scenario.Options{Remote: remote}))
}
