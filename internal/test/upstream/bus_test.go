//go:build upstream

package upstream

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestBusStarterScenariosAndTap(t *testing.T) {
	t.Parallel()
	for microphone, names := range map[string][]string{
		virtualMicrophone: {"command", "sleep", "muted"},
		fileMicrophone:    {"command", "recording-mode", "pauses"},
	} {
		t.Run(microphone, func(t *testing.T) {
			t.Parallel()
			d := newDevice(t, microphone, 0)
			tap := d.tap()
			var files []string
			for _, name := range names {
				files = append(files, filepath.Join(testenv.Root(), "harness/scenario/starter", name+".yaml"))
			}
			utterances := 0
			for _, r := range d.mustPass(files...) {
				utterances += count(r.Messages, bus.Utterance)
			}
			d.wantStatus("wakeword", "pre_wake_vad", "wakeword")

			// Each utterance follows a wake word, and so does the silence of each of the two probes.
			for msgType, want := range map[string]int{bus.WakeWord: utterances + 2, bus.Utterance: utterances, bus.Unknown: 2} {
				if got := tap.metric(`bus_messages_total{[^}]*type="` + msgType + `"`); got != want {
					t.Errorf("the tap counted %d of %s, want %d", got, msgType, want)
				}
			}
			if tap.metric("listener_up") != 1 {
				t.Error("the tap says that the listener is down")
			}
			must.OK(t, d.listener.Process.Kill())
			must.Await(t, "the tap to miss the listener", func() bool { return tap.metric("listener_up") == 0 })
		})
	}
}

func TestBusWaitsForSlowSTT(t *testing.T) {
	t.Parallel()
	d := newDevice(t, virtualMicrophone, 7*time.Second)
	results := d.check(
		d.write("1.yaml", "audio: [{silence: 2.5s}, {sample: wake}, {sample: command}, {silence: 1s}]\nexpect: {absent: [recognizer_loop:utterance]}"),
		d.write("2.yaml", "audio: [{silence: 3s}]\n"+
			"inject: [{at: 1s, type: mycroft.mic.get_status}]\nexpect: {sequence: [mycroft.mic.get_status.response]}"))
	if r := results[0]; r.Outcome != metrics.Failed || count(r.Messages, bus.Utterance) != 1 {
		t.Errorf("want a failure with one utterance, got %+v", r)
	}
	if r := results[1]; r.Outcome != metrics.Passed {
		t.Errorf("messages leaked into the next scenario: %+v", r)
	}
}

func TestBusLeavesTheDeviceAsItWas(t *testing.T) {
	t.Parallel()
	const record = "{at: 0.5s, type: recognizer_loop:state.set, data: {state: recording}}"
	d := newDevice(t, virtualMicrophone, 0)
	var volume atomic.Value
	d.client.Subscribe("mycroft.volume.set", func(m bus.Message) { volume.Store(m.Data["percent"]) })
	wantVolumeBack := func() {
		t.Helper()
		must.OK(t, d.client.Sync(t.Context()))
		if got := volume.Load(); got != 0.5 {
			t.Errorf("the volume was left at %v, want 0.5", got)
		}
	}

	// Each turn sees what the scenario before it left.
	const idle = "turns: [{type: recognizer_loop:state.get, until: recognizer_loop:state}]\n" +
		"expect: {present: [{type: recognizer_loop:state, data: {mode: wakeword}}]}"
	results := d.mustPass(
		d.write("1.yaml", "turns: [{type: recognizer_loop:state.set, data: {mode: continuous}, until: recognizer_loop:state}]\n"+
			"expect: {present: [{type: recognizer_loop:state, data: {mode: continuous}}]}"),
		d.write("2.yaml", idle),
		d.write("3.yaml", "turns: [{type: recognizer_loop:state.set, data: {state: sleeping}, until: recognizer_loop:state}]\n"+
			"expect: {present: [{type: recognizer_loop:state, data: {state: sleeping}}]}"),
		d.write("4.yaml", idle),
		d.write("5.yaml", "audio: [{silence: 1s}]\ninject: ["+record+"]\nexpect: {present: [recognizer_loop:record_begin]}"))
	for _, m := range slices.Concat(results[1].Messages, results[3].Messages) {
		if state := m.Data["state"]; state == "continuous" || state == "sleeping" {
			t.Errorf("a scenario left the state %s to the next", state)
		}
	}
	d.wantStatus("wakeword", "pre_wake_vad", "wakeword")
	wantVolumeBack()

	// Ctrl-C, on a device whose mode is not the default.
	d.ask("recognizer_loop:state.set", bus.Object{"mode": "hybrid"}, "recognizer_loop:state")
	var changed atomic.Bool
	d.client.Subscribe("mycroft.mic.mute", func(bus.Message) { changed.Store(true) })
	long := d.write("6.yaml", "audio: [{silence: 5m}]\nexpect: {present: [recognizer_loop:record_begin]}\n"+
		"inject: [{at: 0s, type: recognizer_loop:state.set, data: {mode: continuous}}, "+record+", {at: 1s, type: mycroft.mic.mute}]")
	checker := d.start(made(t, "bin/piwwbench"), d.checkArgs(long)...)
	must.Await(t, "the scenario to mute the device", changed.Load)
	must.OK(t, checker.Process.Signal(os.Interrupt))
	if checker.Wait() == nil {
		t.Error("an interrupted check succeeded")
	}
	d.wantStatus("hybrid", "pre_wake_vad", "wakeword")
	wantVolumeBack()

	// A recording that is stopped is saved where wantStatus looks.
	d.ask("recognizer_loop:state.set", bus.Object{"state": "recording"}, "recognizer_loop:state")
	must.OK(t, d.client.Emit(bus.Message{Type: "recognizer_loop:record_stop"}))
	must.Await(t, "the device to save a recording", func() bool { return len(d.saved()) == 1 })
}

// check plays scenario files, and returns a result for each.
func (d *device) check(files ...string) []metrics.ScenarioResult {
	d.t.Helper()
	var stderr bytes.Buffer
	cmd := d.command(made(d.t, "bin/piwwbench"), d.checkArgs(files...)...)
	cmd.Stderr = &stderr
	out, _ := cmd.Output() // a scenario may be meant to fail
	check, err := metrics.Decode[metrics.Check](out)
	if err != nil || len(check.Scenarios) != len(files) {
		d.t.Fatalf("%v: %v\n%s\n%s", cmd.Args, err, out, &stderr)
	}
	return check.Scenarios
}

func (d *device) mustPass(files ...string) []metrics.ScenarioResult {
	d.t.Helper()
	results := d.check(files...)
	for _, r := range results {
		if r.Outcome != metrics.Passed {
			d.t.Errorf("%+v", r)
		}
	}
	return results
}

func count(messages []metrics.Captured, msgType string) int {
	return len(slices.DeleteFunc(slices.Clone(messages), func(m metrics.Captured) bool { return m.Type != msgType }))
}

// A tap is a running "serve" that taps a device's bus.
type tap struct {
	t       *testing.T
	address string
}

func (d *device) tap() tap {
	p := tap{d.t, fmt.Sprint("127.0.0.1:", freePort(d.t))}
	config := fmt.Sprintf("state_dir: %s/state\nweb: {listen_address: %q}\ntap: {bus: %q, process: \"%d\"}\n", d.home, p.address, d.url, d.listener.Process.Pid)
	d.start(made(d.t, "bin/piwwbench"), "serve", "--config", d.write("serve.yml", config))
	must.Await(d.t, "the tap to connect", func() bool { return p.metric("listener_up") == 1 })
	return p
}

// metric returns the first series whose name and labels start with a pattern, or -1.
func (p tap) metric(pattern string) int {
	response, err := http.Get("http://" + p.address + "/metrics")
	if err != nil {
		return -1
	}
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	must.OK(p.t, err)
	line := string(regexp.MustCompile(`(?m)^piwwbench_` + pattern + `.*`).Find(page))
	value, err := strconv.Atoi(line[strings.LastIndex(line, " ")+1:])
	if err != nil {
		return -1
	}
	return value
}
