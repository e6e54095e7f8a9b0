//go:build upstream

package upstream

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/listenertest"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// newest has the listeners that the ports follow, and stable the latest stable dinkum and simple.
func newest(t *testing.T) string { return made(t, "build/upstream/ovos-listeners/bin/python") }
func stable(t *testing.T) string { return made(t, "build/upstream/ovos-stable/bin/python") }

// checkListeners runs check with further variables in its environment. Scenarios may fail, but they must run.
func checkListeners(t *testing.T, env []string, args ...string) *metrics.Check {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), made(t, "bin/piwwbench"), append([]string{"check", "--json"}, args...)...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	check, err := metrics.Decode[metrics.Check](out)
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	if failed := check.Failure() != nil; failed != (cmd.ProcessState.ExitCode() == 1) {
		t.Errorf("%v, and %v", check.Failure(), cmd.ProcessState)
	}
	return check
}

func wantPassed(t *testing.T, check *metrics.Check, runs int) {
	t.Helper()
	for _, r := range check.Scenarios {
		if r.Outcome == metrics.Failed || r.Outcome == metrics.Broken {
			t.Errorf("%s (%s): %s", r.Name, r.Variant(), strings.Join(r.Reasons, "\n"))
		}
	}
	if got := check.Count(metrics.Passed); got != runs {
		t.Errorf("%d runs passed, want %d", got, runs)
	}
}

func writeIn(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.OK(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestStarterOnTheRealListeners(t *testing.T) {
	t.Parallel()
	home, scratch := t.TempDir(), t.TempDir()
	junit := filepath.Join(t.TempDir(), "junit.xml")
	env := []string{"HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home, "TMPDIR=" + scratch}
	check := checkListeners(t, env, "--python", newest(t), "--engine", "porcupine", "--diff", "port", "--junit", junit)
	wantPassed(t, check, 19)
	for _, r := range check.Scenarios {
		if r.Implementation != "python" || r.Version != listener.PortVersion(r.Listener) {
			t.Errorf("%s ran on %s %s", r.Name, r.Implementation, r.Version)
		}
	}
	if text := string(must.Read(t, junit)); !strings.Contains(text, `<property name="version" value="mycroft-classic-listener 1.0.3a2">`) {
		t.Errorf("the JUnit file names no version:\n%s", text)
	}
	for _, dir := range []string{home, scratch} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left in %s", left, dir)
		}
	}
}

func TestStarterOnTheStableListeners(t *testing.T) {
	t.Parallel()
	check := checkListeners(t, nil, "--python", stable(t), "--engine", "porcupine")
	wantPassed(t, check, 13)
	if skipped := check.Count(metrics.NotRun); skipped != 6 {
		t.Errorf("%d runs were skipped, want the classic listener's 6", skipped)
	}
}

func TestTheDifferenceBetweenTwoInstalls(t *testing.T) {
	t.Parallel()
	file := writeIn(t, t.TempDir(), "stop.yaml", `
wake_at: []
audio: [{silence: 2s}]
inject: [{at: 0.5, type: recognizer_loop:state.set, data: {state: recording}}, {at: 1, type: mycroft.stop}]`)
	r := checkListeners(t, nil, "--python", newest(t), "--diff", stable(t), file).Scenarios[0]
	if r.Outcome != metrics.Failed || !strings.Contains(r.Reasons[0], "+  1.024 s  recognizer_loop:record_end") {
		t.Errorf("%s: %s", r.Outcome, r.Reasons)
	}
}

func TestSharedListenerCases(t *testing.T) {
	t.Parallel()
	wantPassed(t, checkListeners(t, nil, "--python", newest(t), "--diff", "port", testenv.Data(t, "cases/listener")), 7)
}

func TestVerifierTableOnTheRealDinkum(t *testing.T) {
	t.Parallel()
	woke := []string{bus.WakeWord, bus.RecordBegin}
	for name, c := range map[string]struct {
		verifier listener.Verifier
		after    int
		want     []string
	}{
		"accepted":     {listenertest.Accept, 5, woke},
		"rejected":     {listenertest.Reject, 5, nil},
		"fails open":   {listenertest.Fail, 5, woke},
		"not detected": {listenertest.Accept, 6, nil},
	} {
		t.Run(name, func(t *testing.T) {
			loop := listenertest.NewVoiceLoop(t, listenertest.Options{
				Python:    newest(t),
				Engines:   listenertest.Engines{"hey_mycroft": &listenertest.HotwordEngine{TriggerAfter: c.after}},
				Verifiers: []listener.Verifier{c.verifier},
			})
			got := listenertest.Types(loop.FeedChunks(slices.Repeat([][]int16{make([]int16, 256)}, 5)...))
			if !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestGoHarnessesOnTheRealListeners(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{listener.KindDinkum, listener.KindSimple, listener.KindClassic} {
		opts := listenertest.Options{Python: newest(t), ChunkLength: 512, STT: &listenertest.StreamingSTT{Transcript: "what time is it"}}
		h := listenertest.NewHarness(t, kind, opts)
		h.Feed(listenertest.NewMicrophone(append(make([]int16, 40000), slices.Repeat([]int16{3000, -3000}, 8000)...)))
		h.AssertUtteranceEmitted("what time is it")
	}
}

// faultyDinkum copies the real package with one change, and returns the environment in which the copy is found first.
func faultyDinkum(t *testing.T, file, old, changed string) []string {
	t.Helper()
	packages, _ := fs.Glob(os.DirFS(made(t, "build/upstream/ovos-listeners")), "lib/*/site-packages/ovos_dinkum_listener")
	dir := t.TempDir()
	copied := filepath.Join(dir, "ovos_dinkum_listener")
	must.OK(t, os.CopyFS(copied, os.DirFS(made(t, "build/upstream/ovos-listeners/"+packages[0]))))
	text := string(must.Read(t, copied, file))
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not have %q", file, old)
	}
	writeIn(t, copied, file, strings.ReplaceAll(text, old, changed))
	return []string{"PYTHONPATH=" + dir}
}

func TestStarterCatchesFaultsInTheRealDinkum(t *testing.T) {
	t.Parallel()
	const loop, service = "voice_loop/voice_loop.py", "service.py"
	for name, c := range map[string]struct{ file, old, changed, scenario, outcome, reason string }{
		"no record begin":          {service, "self.bus.emit(Message(SpecMessage.LISTENER_RECORD_STARTED))", "pass", "command", metrics.Failed, "record_begin"},
		"an empty utterance":       {service, "if utts:", "if True:", "nothing-said", metrics.Failed, "expected 0 of recognizer_loop:utterance"},
		"a crash that run hides":   {loop, "self.hotwords.reset()", "self.hotwords.rewind()", "command", metrics.Broken, "AttributeError"},
		"a crash that is logged":   {service, "self.voice_loop.is_muted = True", "self.loop.is_muted = True", "muted", metrics.Broken, "AttributeError"},
		"trimmed speech":           {loop, "update(extracted_speech)", "update(extracted_speech[24000:])", "listen-request", metrics.Failed, "expected STT to get at least"},
		"a mute that does nothing": {loop, "if self.is_muted:", "if False:", "muted", metrics.Failed, "expected no recognizer_loop:wakeword"},
		"pauses that add up":       {loop, "self.silence_seconds_left = self.silence_seconds", "self.silence_seconds_left = max(self.silence_seconds_left, 0) or self.silence_seconds", "pauses", metrics.Failed, "in_cmd"},
		"an early return":          {service, "while not self._stopping:", "while False:", "no-wake-word", metrics.Broken, "returned before the audio ended"},
		"a hang":                   {loop, "self.recording_filename = filename", "__import__('time').sleep(99); self.recording_filename = filename", "recording-mode", metrics.Broken, "it hung"},
		"a process that dies":      {loop, "self.recording_filename = filename", "__import__('os').abort(); self.recording_filename = filename", "recording-mode", metrics.Broken, "status -6"},
	} {
		t.Run(name, func(t *testing.T) {
			starter := filepath.Join(testenv.Root(), "harness/scenario/starter", c.scenario+".yaml")
			env := faultyDinkum(t, c.file, c.old, c.changed)
			r := checkListeners(t, env, "--python", newest(t), "--listener", "dinkum", "--engine", "porcupine", "--engine-timeout", (10 * time.Second).String(), starter).Scenarios[0]
			if r.Outcome != c.outcome || !strings.Contains(strings.Join(r.Reasons, "\n"), c.reason) {
				t.Errorf("%s: %s", r.Outcome, r.Reasons)
			}
		})
	}
}

// ownPlugins are an STT that says how long its audio was, a verifier that rejects, and an STT that needs a server.
const ownPlugins = `
import socket
from ovos_plugin_manager.templates.hotwords import HotWordVerifier
from ovos_plugin_manager.templates.stt import STT

class Length(STT):
    available_languages = {"en-US"}
    def execute(self, audio, language=None):
        return f"{len(audio.frame_data) // 32000} seconds"

class Server(Length):
    def execute(self, audio, language=None):
        socket.socket().connect(("127.0.0.1", self.config["port"]))
        return "reached"

class No(HotWordVerifier):
    def verify(self, chunk):
        return False
`

func TestTheDevicesOwnPlugins(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeIn(t, dir, "own.py", ownPlugins)
	writeIn(t, dir, "own-1.dist-info/METADATA", "Name: own\nVersion: 1\n")
	writeIn(t, dir, "own-1.dist-info/entry_points.txt", "[opm.stt]\nlength = own:Length\nserver = own:Server\n[opm.wake_word.verifier]\nno = own:No\n")
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must.OK(t, err)
	defer server.Close()
	serverConf := fmt.Sprintf(`{"stt": {"module": "server", "server": {"port": %d}}}`, server.Addr().(*net.TCPAddr).Port)

	const command = "listeners: [dinkum, simple, classic]\nwake_at: [2.4]\naudio: [{silence: 2.5}, {sample: command}, {silence: 3}]\n"
	const heard = "expect: {present: [{type: recognizer_loop:utterance, says: seconds}], stt_audio: [{at_least: 2}]}"
	for name, c := range map[string]struct{ part, conf, scenario, reason string }{
		"STT":                 {"stt", `{"stt": {"module": "length"}}`, command + heard, ""},
		"a verifier":          {"verifiers", `{}`, "wake_at: [1]\naudio: [{silence: 2}]\nexpect: {absent: [recognizer_loop:wakeword]}", ""},
		"an STT on a server":  {"stt", serverConf, command + "expect: {absent: [recognizer_loop:utterance]}", "allows no network"},
		"a missing VAD":       {"vad", `{}`, "wake_at: []\naudio: [{silence: 1}]\nexpect: {absent: [recognizer_loop:wakeword]}", "VAD plug-in did not load"},
		"a missing wake word": {"wake_word", `{}`, "audio: [{silence: 1}]\nexpect: {absent: [recognizer_loop:wakeword]}", "wake-word plug-in did not load"},
	} {
		t.Run(name, func(t *testing.T) {
			conf := writeIn(t, t.TempDir(), "mycroft.conf", c.conf)
			file := writeIn(t, t.TempDir(), "own.yaml", c.scenario)
			check := checkListeners(t, []string{"PYTHONPATH=" + dir}, "--python", newest(t), "--plugin", c.part, "--mycroft-conf", conf, file)
			for _, r := range check.Scenarios {
				want := metrics.Broken
				if c.reason == "" {
					want = metrics.Passed
				}
				if r.Outcome != want || !strings.Contains(strings.Join(r.Reasons, "\n"), c.reason) {
					t.Errorf("%s: %s: %s", r.Variant(), r.Outcome, r.Reasons)
				}
			}
		})
	}
}

// With this recording, the audio of "pauses" ends 64 samples into a chunk, which is too few for Silero.
func TestStarterWithPreciseAndSilero(t *testing.T) {
	t.Parallel()
	model := testenv.Data(t, "data/other-models/precise/hey_mycroft.onnx")
	conf := writeIn(t, t.TempDir(), "mycroft.conf", fmt.Sprintf(`{"hotwords": {"hey_mycroft": {"model": %q}}}`, model))
	check := checkListeners(t, nil, "--python", made(t, "build/upstream/ovos-device"), "--plugin", "wake_word,vad",
		"--mycroft-conf", conf, "--wake-audio", testenv.Data(t, "data/keywords/hey-mycroft/4.wav"))
	wantPassed(t, check, 10)
	if notes := fmt.Sprint(check.Scenarios[0].Notes); strings.Contains(notes, "not measured") {
		t.Errorf("the file's own word listened, and the notes are %s", notes)
	}
}

func TestBenchThroughTheRealListeners(t *testing.T) {
	t.Parallel()
	conf := writeIn(t, t.TempDir(), "mycroft.conf", `{"listener": {"vad_pre_wake_enabled": false}}`)
	args := []string{"--engine", "porcupine:setting=0.5", "--listener", "dinkum,simple,classic", "--mycroft-conf", conf}
	ports := benchmark(t, args...).Openings
	installed := benchmark(t, append(args, "--python", newest(t))...).Openings
	if len(ports) != 6 || len(installed) != 6 {
		t.Fatalf("got %v and %v", ports, installed)
	}
	for i, got := range installed {
		want := ports[i].Opened
		if got.Installed != listener.PortVersion(got.Listener) || got.Opened.Hits == 0 || got.Opened.Hits != want.Hits || got.Opened.FalseAlarms != want.FalseAlarms {
			t.Errorf("got %+v, and from the port %+v", got, want)
		}
	}
}

func TestAPythonWithoutTheListenerIsRefused(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"it has none of ovos-dinkum-listener":   {"--python", made(t, "build/upstream/litert")},
		"the classic listener is not installed": {"--python", stable(t), "--listener", "classic"},
	} {
		out, err := exec.CommandContext(t.Context(), made(t, "bin/piwwbench"), append([]string{"check"}, args...)...).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("%v: %v: %s", args, err, out)
		}
	}
}
