package scenario_test

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestSTTAudio(t *testing.T) {
	// The command lasts 2.1 s, and dinkum trims the silence around it.
	const start = "wake_at: [0.5]\naudio: [{silence: 1s}, {sample: command}, {silence: 2s}]\nexpect:\n  stt_audio: "
	for expected, reason := range map[string]string{
		"[{at_least: 1.8s, at_most: 2.5s}]": "",
		"[{at_least: 3s}]":                  "expected STT to get at least 3 s",
		"[{at_most: 1s}]":                   "expected STT to get at most 1 s",
		"[]":                                "expected 0 of STT's calls, but 1 came",
		"[{}, {}]":                          "expected 2 of STT's calls, but 1 came",
	} {
		r := run(t, parse(t, start+expected), scenario.Options{}).Scenarios[0]
		if passed := r.Outcome == metrics.Passed; passed != (reason == "") || !strings.Contains(strings.Join(r.Reasons, ""), reason) {
			t.Errorf("%s: %s: %s", expected, r.Outcome, r.Reasons)
		}
	}
	err := scenario.Check(parse(t, "audio: [{silence: 1s}]\nexpect: {stt_audio: []}"), scenario.Options{Remote: &scenario.Remote{URL: "ws://127.0.0.1:1/core"}})
	if err == nil || !strings.Contains(err.Error(), "a bus does not show") {
		t.Errorf("on a bus: %v", err)
	}
}

func TestAScriptedWordIsNotHeardWhileMuted(t *testing.T) {
	allPass(t, run(t, parse(t, `
listeners: [dinkum, classic]
wake_at: [2.5, 4]
audio: [{silence: 5s}]
inject: [{at: 1, type: mycroft.mic.mute}, {at: 3, type: mycroft.mic.unmute}]
expect: {order: [{type: recognizer_loop:wakeword, after: 4}]}`), scenario.Options{}), 2)
}

func TestOptionsForAPython(t *testing.T) {
	for want, opts := range map[string]scenario.Options{
		"give their Python too":      {Diff: "port"},
		"a Python or a bus":          {Python: "python3", Remote: &scenario.Remote{}},
		"a port cannot load":         {Python: "python3", Diff: "port", Plugins: []string{"vad"}},
		`no kind of plug-in "tts"`:   {Python: "python3", Plugins: []string{"tts"}},
		"give the Python that runs":  {Python: t.TempDir()},
		"must be Python 3.10 or lat": {Python: "false"},
	} {
		if _, err := scenario.Run(t.Context(), scenario.Starter(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
