package scenario_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/bus/bustest"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

// A device stands for an installed listener that takes files from a folder.
// These tests are of the runner; internal/test/upstream has those with the real listener.
type device struct {
	server      *bustest.Server
	client      *bus.Client
	remote      scenario.Remote
	mute, files atomic.Int32
	mode, state atomic.Value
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
	d.mode.Store("wakeword")
	d.state.Store("pre_wake_vad")
	for _, request := range []string{"recognizer_loop:state.get", "recognizer_loop:state.set"} {
		d.client.Subscribe(request, d.onState)
	}
	d.client.Subscribe("recognizer_loop:record_stop", func(bus.Message) { t.Error("record_stop saves a recording") })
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

func (d *device) onState(m bus.Message) {
	if mode, ok := m.Data["mode"]; ok {
		d.mode.Store(mode)
	}
	if state, ok := m.Data["state"]; ok {
		d.state.Store(state)
	}
	_ = d.client.Emit(m.Reply("recognizer_loop:state", bus.Object{"mode": d.mode.Load(), "state": d.state.Load()}, nil))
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
		"late result": {"audio: [{silence: 1}]\nexpect: {absent: [recognizer_loop:utterance]}", func(d *device, n int32) {
			switch n {
			case 2:
				d.state.Store("in_cmd")
			case 4:
				d.say(bus.RecordEnd, bus.Utterance)
				d.state.Store("pre_wake_vad")
			default:
				d.say(bus.WakeWord)
			}
		}, metrics.Failed, bus.Utterance},
		"no result": {quiet, wakesOnProbe(func(d *device) { d.state.Store("after_cmd") }), metrics.Broken, "had no result within 5s"},
		"mode and recording": {
			"turns: [{type: recognizer_loop:state.set, data: {mode: continuous, state: recording}, until: recognizer_loop:state}]\n" +
				"expect: {sequence: [recognizer_loop:state.set, recognizer_loop:state]}",
			wakesOnProbe(nil), metrics.Passed, ""},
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
				d.remote.SetResultLimit(5 * time.Second)
				r := run(t, parse(t, c.text), scenario.Options{Remote: &d.remote}).Scenarios[0]
				if got := strings.Join(append(r.Reasons, r.Notes...), "\n"); r.Outcome != c.outcome || !strings.Contains(got, c.reason) {
					t.Errorf("%s with %q, want %s with %q", r.Outcome, got, c.outcome, c.reason)
				}
				if d.mute.Load() != 0 {
					t.Error("the device was left muted")
				}
				mode, state := d.mode.Load(), d.state.Load()
				if mode != "wakeword" || state != "wakeword" && state != "pre_wake_vad" {
					t.Errorf("the device was left in mode %s and state %s", mode, state)
				}
			})
		})
	}
	running.Wait()
}

func TestLateResultsOfListenersThatHaveNoState(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct{ early, late []string }{
		"classic": {[]string{bus.RecordBegin, bus.RecordEnd}, []string{bus.Utterance}},
		"simple":  {[]string{bus.RecordBegin}, []string{bus.Utterance, bus.RecordEnd}},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			d := newDevice(t, func(d *device, n int32) {
				d.say(map[int32][]string{1: {bus.WakeWord}, 2: c.early, 4: c.late}[n]...)
			})
			text := "listeners: [" + kind + "]\naudio: [{silence: 1}]\nexpect: {present: [recognizer_loop:utterance, recognizer_loop:record_end]}"
			r := run(t, parse(t, text), scenario.Options{Remote: &d.remote, Listeners: []string{kind}}).Scenarios[0]
			if r.Outcome != metrics.Passed {
				t.Errorf("%s: %q", r.Outcome, r.Reasons)
			}
		})
	}
}

func TestNoiseFloorReplacesOnlySilence(t *testing.T) {
	sound := []int16{900, 0, 0, -900}
	samples := slices.Concat(sound, make([]int16, audio.SampleRate))
	filled := scenario.WithFloor(samples)
	if level := pcm.LevelOf(filled[len(sound):]).RMS(); math.Abs(level+60) > 0.5 {
		t.Errorf("the floor is at %.1f dBFS, want -60", level)
	}
	if !slices.Equal(filled[:len(sound)], sound) {
		t.Errorf("the sound became %v", filled[:len(sound)])
	}
	if pcm.Energy(samples[len(sound):]) != 0 {
		t.Error("the scenario's own samples changed")
	}
	if !slices.Equal(filled, scenario.WithFloor(samples)) {
		t.Error("the floor differs from run to run")
	}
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
