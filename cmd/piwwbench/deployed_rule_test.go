package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// No word fills a window of 100 outputs, so a command that applies ESPHome's rule hears nothing with it.
func TestCommandsApplyTheDeployedRule(t *testing.T) {
	engine := "microwakeword:model=" + testenv.Data(t, "data/models/microwakeword/v2/alexa.json") + ",setting=0.9,window="
	word := testenv.Data(t, "data/keywords/alexa/0.flac")
	speech := testenv.Data(t, "data/speech/test-other/3005/3005-163389-0006.flac")
	deaf := filepath.Join(t.TempDir(), "deaf.yaml")
	scenario := "audio: [{silence: 2s}, {file: " + word + "}]\nexpect: {absent: [recognizer_loop:wakeword]}\n"
	must.OK(t, os.WriteFile(deaf, []byte(scenario), 0o644))
	heard := filepath.Join(t.TempDir(), "heard.yaml")
	must.OK(t, os.WriteFile(heard, []byte(strings.Replace(scenario, "absent", "present", 1)), 0o644))

	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"detect", "--keyword", "alexa", "--json", "--pad", "2s", "--engine", engine + "5", word}, `"detections":\[\{[^{]*\}\]`},
		{[]string{"detect", "--keyword", "alexa", "--json", "--pad", "2s", "--engine", engine + "100", word}, `"detections":\[\]`},
		{[]string{"listen", "--unpaced", "--engine", engine + "5/100", "--replay", speech, word}, `window=5 +0.9 +1 .*\n.*window=100 +0.9 +0 `},
		{[]string{"check", heard, "--engine", engine + "5"}, `1 passed`},
		{[]string{"check", deaf, "--engine", engine + "100"}, `1 passed`},
		{
			[]string{"bench", "--keyword", "alexa", "--no-profile", "--out", t.TempDir(), "--positives", word, "--background", speech, "--engine", engine + "5/100"},
			`window=5 +0.9 +0.0% .*\n.*window=100 +0.9 +100.0% `,
		},
	} {
		args := append([]string{c.args[0], "--deploy", "esphome"}, c.args[1:]...)
		if out := output(t, args...); !regexp.MustCompile(c.want).Match(out) {
			t.Errorf("%q: want %s in\n%s", args, c.want, out)
		}
	}
}

// A model with an empty memory scores 0.84 half a second into this speech. No stream may start so.
func TestAStreamDoesNotStartWithAFalseAlarm(t *testing.T) {
	testenv.Engines(t, "openwakeword")
	speech := testenv.Data(t, "data/speech/test-other/3005/3005-163389-0006.flac")
	for _, target := range []string{"openwakeword", "wyoming", "wyoming-1", "linux-voice-assistant", "ovos", ""} {
		out := output(t, "detect", "--json", "--keyword", "alexa", "--deploy="+target, "--engine", "openwakeword", speech)
		if !strings.Contains(string(out), `"detections":[]`) {
			t.Errorf("%s: got %s", target, out)
		}
	}
}

// The simple listener never resets its engine, which gets no audio during a command.
func TestAWordIsNotHeardAgainAfterItsCommand(t *testing.T) {
	testenv.Engines(t, "openwakeword")
	if out := output(t, "check", "--listener", "simple", "--engine", "openwakeword"); !strings.Contains(string(out), "3 passed, 0 failed") {
		t.Errorf("%s", out)
	}
}

func TestESPHomeCannotRunAModelWithFloats(t *testing.T) {
	spec, err := engines.ParseSpec("microwakeword:model=" + testenv.Data(t, "data/other-models/community/hey_luna.json"))
	must.OK(t, err)
	if _, err := worker.Prepare(t.Context(), spec, "hey luna", worker.Options{Deploy: "esphome"}); !errors.Is(err, engines.ErrCannotRun) {
		t.Errorf("got %v", err)
	}
}
