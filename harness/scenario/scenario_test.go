package scenario_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestMain(m *testing.M) {
	engines.Register(enginetest.Fake("fake"))
	worker.Main()
	os.Exit(m.Run())
}

func parse(t *testing.T, text string) []*scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse([]byte(text), "test.yaml")
	must.OK(t, err)
	return []*scenario.Scenario{s}
}

func run(t *testing.T, scenarios []*scenario.Scenario, opts scenario.Options) *metrics.Check {
	t.Helper()
	check, err := scenario.Run(t.Context(), scenarios, opts)
	must.OK(t, err)
	return check
}

func allPass(t *testing.T, check *metrics.Check, runs int) {
	t.Helper()
	for _, r := range check.Scenarios {
		if r.Outcome != metrics.Passed {
			t.Errorf("%s (%s): %s", r.Name, r.Variant(), r.Reasons)
		}
	}
	if len(check.Scenarios) != runs {
		t.Errorf("%d runs, want %d", len(check.Scenarios), runs)
	}
}

func TestStarterNeedsNothingInstalled(t *testing.T) {
	allPass(t, run(t, scenario.Starter(), scenario.Options{Engines: baseline, Worker: worker.Options{Home: t.TempDir()}}), 19)
}

var baseline = []engines.Spec{{Name: "template", Settings: []float64{0.9}}}

// tampered is a bus on which a listener's messages are changed, or dropped by emptying their type.
type tampered struct {
	bus.Bus
	change func(m *bus.Message)
}

func (b tampered) Emit(m bus.Message) error {
	if b.change(&m); m.Type == "" {
		return nil
	}
	return b.Bus.Emit(m)
}

type deafened struct {
	listener.WakeWordEngine
	deaf bool
}

func (e *deafened) Found() bool { return e.WakeWordEngine.Found() && !e.deaf }
func (e *deafened) Reset()      { e.deaf = true }

func TestStarterCatchesBrokenListeners(t *testing.T) {
	// dropAfter drops a type of message once a request has come.
	dropAfter := func(request, dropped string) func(*listener.Config, *listener.Parts, bus.Bus) bus.Bus {
		return func(_ *listener.Config, _ *listener.Parts, b bus.Bus) bus.Bus {
			asked := false
			b.Subscribe(request, func(bus.Message) { asked = true })
			return tampered{b, func(m *bus.Message) {
				if asked && m.Type == dropped {
					m.Type = ""
				}
			}}
		}
	}
	for fault, c := range map[string]struct {
		caughtBy string
		sabotage func(*listener.Config, *listener.Parts, bus.Bus) bus.Bus
	}{
		"no record begin after a listen request": {"listen-request", dropAfter(bus.Listen, bus.RecordBegin)},
		"no record end in recording mode":        {"recording-mode", dropAfter("recognizer_loop:state.set", bus.RecordEnd)},
		"no message on leaving sleep":            {"sleep", dropAfter(bus.Sleep, bus.Awoken)},
		"an empty transcript sent as an utterance": {"nothing-said", func(_ *listener.Config, _ *listener.Parts, b bus.Bus) bus.Bus {
			return tampered{b, func(m *bus.Message) {
				if m.Type == bus.Unknown {
					m.Type, m.Data = bus.Utterance, bus.Object{"utterances": []string{""}}
				}
			}}
		}},
		"a recording that never ends": {"command", func(c *listener.Config, _ *listener.Parts, b bus.Bus) bus.Bus {
			c.SilenceEnd, c.RecordingTimeout, c.RecordingTimeoutWithSilence = 1e9, 1e9, 1e9
			return b
		}},
		"deafness after the first command": {"second-command", func(_ *listener.Config, p *listener.Parts, b bus.Bus) bus.Bus {
			p.Hotwords[0].Engine = &deafened{WakeWordEngine: p.Hotwords[0].Engine}
			return b
		}},
	} {
		t.Run(fault, func(t *testing.T) {
			one := slices.DeleteFunc(scenario.Starter(), func(s *scenario.Scenario) bool { return s.Name != c.caughtBy })
			check := run(t, one, scenario.Options{Engines: baseline, Listeners: []string{"dinkum"},
				NewListener: func(kind string, config listener.Config, p listener.Parts, b bus.Bus) (listener.Listener, error) {
					b = c.sabotage(&config, &p, b)
					return listener.New(kind, config, p, b)
				}})
			if r := check.Scenarios[0]; r.Outcome != metrics.Failed {
				t.Errorf("%s: %s %s", r.Name, r.Outcome, r.Reasons)
			}
		})
	}
}

func TestRealAlexaThroughEveryLoop(t *testing.T) {
	t.Parallel()
	testenv.Engines(t, "porcupine", "snowboy", "pocketsphinx")
	// The recording's own second of quiet after the word would end the command.
	clip := filepath.Join(t.TempDir(), "alexa.wav")
	trim(t, testenv.Data(t, "data/keywords/alexa/0.flac"), clip, 1.55)
	spoken := fmt.Sprintf(`
engines: [porcupine]
audio: [{silence: 2.5}, {file: %q}, {sample: command}, {silence: 3}]
noise: {file: %q, level: -55}
expect:
  order: [recognizer_loop:wakeword, recognizer_loop:record_begin, recognizer_loop:record_end]
  count: {recognizer_loop:utterance: 1}
`, clip, testenv.Data(t, "data/noise/exercise_bike.wav"))
	allPass(t, run(t, parse(t, spoken+"listeners: [simple, classic]"), scenario.Options{}), 2)
	// Transcribing is slow, and the traces show that each loop hands its STT the right audio.
	allPass(t, run(t, parse(t, spoken+"  present: [{type: recognizer_loop:utterance, says: what time is it}]\nstt: pocketsphinx"), scenario.Options{}), 1)

	check := run(t, parse(t, fmt.Sprintf(`
engines: [porcupine]
verifiers: ["snowboy:setting=0.6", panic, "snowboy:setting=0.01"]
audio: [{silence: 1}, {file: %q}, {silence: 1}]
expect: {absent: [recognizer_loop:wakeword]}
`, testenv.Data(t, "data/keywords/alexa/1.flac"))), scenario.Options{})
	allPass(t, check, 1)
	if notes := check.Scenarios[0].Notes; len(notes) != 2 || !strings.Contains(notes[0], "panicked") || !strings.Contains(notes[1], "setting=0.01 rejected") {
		t.Errorf("notes: %q", notes)
	}
}

func trim(t *testing.T, from, to string, seconds float64) {
	dec, err := audio.Open(from)
	must.OK(t, err)
	defer dec.Close()
	samples, err := audio.Append(nil, dec, int(seconds*audio.SampleRate))
	must.OK(t, err)
	f, err := os.Create(to)
	must.OK(t, err)
	must.OK(t, errors.Join(audio.WriteWAV(f, audio.FromSamples(samples)), f.Close()))
}

// scripted wakes at 1.024 s, and hears "Lights on." about 3 s later.
const scripted = `
wake_at: 1s
vad: mock
transcripts: Lights on.
config: {confirm_listening: false, fake_barge_in: false}
audio: [{silence: 1.2}, {sample: command}, {silence: 3}]
`

func TestExpectations(t *testing.T) {
	const wake, begin, end, said = bus.WakeWord, bus.RecordBegin, bus.RecordEnd, bus.Utterance
	for _, c := range []struct{ expect, fault string }{
		{"present: [" + said + ", ovos.listener.record.started]", ""},
		{"present: [speak]", "expected speak, but none came"},
		{"present: [{type: " + said + ", says: LIGHTS ON, data: {lang: en-US}, context: {session: {session_id: default}}}]", ""},
		{"present: [{type: " + said + ", says: light}]", `says ["Lights on."]`},
		{"present: [{type: " + said + ", data: {lang: de}}]", `has data.lang = "en-US"`},
		{"present: [{type: " + said + ", context: {x: null}}]", "has no context.x"},
		{"present: [{type: " + said + ", context: {transcriptions: [[Lights on., 1]]}}]", ""},
		{"present: [{type: " + wake + ", after: 1.024, before: 1024ms}]", ""},
		{"present: [{type: " + wake + ", after: 1.1s}]", "the one at 1.02 s is too early"},
		{"present: [{type: " + wake + ", before: 1s}]", "is too late"},
		{"absent: [speak, {type: " + wake + ", after: 2}]", ""},
		{"absent: [" + wake + "]", "but one came at 1.02 s"},
		{"count: {" + wake + ": 1, speak: 0}", ""},
		{"count: {" + wake + ": 2}", "expected 2 of " + wake + ", but 1 came"},
		{"order: [" + wake + ", {type: " + said + ", within: 5}]", ""},
		{"order: [" + wake + ", {type: " + said + ", within: 1}]", "s later"},
		{"order: [" + said + ", " + end + "]", "NO  " + said + ": " + end + " came before it"},
		{"order: [" + wake + ", speak, " + said + "]", "NO  speak: " + said + " came in its place"},
		{"order: [" + wake + ", " + wake + "]", "it never came"},
		{"sequence: [" + wake + ", " + begin + ", " + end + ", " + said + "]", ""},
		{"sequence: [" + wake + ", " + begin + ", " + end + "]", "nothing more: " + said + " came"},
		{"sequence: [" + begin + ", " + end + "]}\nignore: " + wake + "\nasync: " + said + "\nexpect_for: {dinkum: {present: " + said + "}", ""},
	} {
		r := run(t, parse(t, scripted+"expect: {"+c.expect+"}"), scenario.Options{}).Scenarios[0]
		if got := strings.Join(r.Reasons, "\n"); !strings.Contains(got, c.fault) || (c.fault == "") != (r.Outcome == metrics.Passed) {
			t.Errorf("%s: %s with %q, want %q", c.expect, r.Outcome, got, c.fault)
		}
	}
}

func TestUnansweredTurnFails(t *testing.T) {
	r := run(t, parse(t, "turns: [{type: hello}]\nexpect: {absent: [speak]}"), scenario.Options{}).Scenarios[0]
	if r.Outcome != metrics.Failed || !strings.Contains(r.Reasons[0], "turn 1 (hello) did not end") {
		t.Errorf("%s: %q", r.Outcome, r.Reasons)
	}
}

func TestWhatCannotBeJudgedIsNoPass(t *testing.T) {
	const quiet = "audio: [{silence: 2}]\nexpect: {absent: [recognizer_loop:utterance]}\n"
	for text, want := range map[string]string{
		quiet + "engines: fake:fault=nomodel":                                                                  "no model",
		quiet + `engines: "fake:fault=error,at=1"`:                                                             "fake: ",
		quiet + "wake_at: 1\nverifiers: fake:fault=error":                                                      "the verifier fake: ",
		"wake_at: 1\naudio: [{silence: 2}]\nexpect: {absent: [{type: recognizer_loop:utterance, says: stop}]}": `add "stt: pocketsphinx", or transcripts`,
	} {
		r := run(t, parse(t, text), scenario.Options{}).Scenarios[0]
		if r.Outcome != metrics.Broken || !strings.Contains(r.Reasons[0], want) {
			t.Errorf("%q: %s with %q, want %q", text, r.Outcome, r.Reasons, want)
		}
	}
}

func TestFailuresAreExplained(t *testing.T) {
	const expect = "\nexpect: {present: [recognizer_loop:wakeword, recognizer_loop:record_end]}"
	for text, want := range map[string]string{
		"audio: [{silence: 1}, {sample: command}]": `^template does not hear "alexa" in this audio at the setting 0.9, .*
the audio has silence at 0.00 s, the sample's command at 1.00 s$`,
		"listeners: classic\naudio: [{silence: 0.5}, {sample: wake}, {silence: 2}]": `^without a listener, template hears "alexa" at 1\.\d\d s, when the listener was calibrating, .*
the audio has`,
		"wake_at: 1\naudio: [{silence: 2}]\nverifiers: reject": `rejected the wake word\nwake_at has the word at 1.00 s, when the listener was waiting for it`,
		"wake_at: 1\naudio: [{silence: 2}]":                    `^the audio ended at 2.00 s while the listener was waiting for a command: add silence at the end\n`,
	} {
		r := run(t, parse(t, text+expect), scenario.Options{Engines: baseline}).Scenarios[0]
		if got := strings.Join(r.Notes, "\n"); r.Outcome != metrics.Failed || !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%q: %s with the notes\n%s\nwant\n%s", text, r.Outcome, got, want)
		}
	}
}

func TestUnusableScenarios(t *testing.T) {
	const audio, expect = "audio: [{silence: 1}]\n", "expect: {present: [a]}\n"
	for text, want := range map[string]string{
		audio + "expects: {}":                         `line 2: unknown key "expects"`,
		audio + "expect:\n  present:\n    - {typ: a}": `line 4: unknown key "typ"`,
		audio: "expects nothing of dinkum",
		audio + "expect: {present: [], count: {}}": "expects nothing",
		expect:                                                        "needs audio or turns",
		expect + "audio: [{file: missing.wav}]":                       "line 2: missing.wav: no such file or directory; paths start at the scenario's folder",
		expect + "audio: [{silence: 11m}]":                            "not a time between",
		expect + "audio: [{silence: 9m}, {silence: 9m}]":              "over the limit",
		expect + audio + "inject: [{at: 2, type: a}]":                 "line 3: that time is past the end",
		expect + audio + "config: {silence_ends: 1}":                  `line 3: there is no listener setting "silence_ends"`,
		expect + audio + "listeners: [dinkum, fancy]":                 `unknown listener "fancy"`,
		expect + audio + "listeners: simple\nverifiers: error":        "only dinkum",
		expect + audio + "expect_for: {simple: {present: a}}":         "not one of this scenario's listeners",
		audio + "expect: {absent: [recogniser_loop:wakeword]}":        "line 2: no listener knows recogniser_loop:wakeword: did you mean recognizer_loop:wakeword?",
		audio + "expect: {count: {record_begin: 0}}":                  "did you mean recognizer_loop:record_begin?",
		expect + audio + "inject: [{at: 0, type: mycroft.mic.lisen}]": "did you mean mycroft.mic.listen?",
		audio + "expect: {absent: [gui.page.show]}":                   "is ignored, so it is never captured",
	} {
		s, err := scenario.Parse([]byte(text), "test.yaml")
		if err == nil {
			err = scenario.Check([]*scenario.Scenario{s}, scenario.Options{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lights.yaml")
	must.OK(t, os.WriteFile(path, []byte("# mine\nlisteners: [dinkum, simple]"+scripted+"expect: {present: [stale]}\n"), 0o600))
	scenarios, err := scenario.Load(path)
	must.OK(t, err)
	must.OK(t, scenario.Record(scenarios[0], run(t, scenarios, scenario.Options{Observe: true})))

	text, _ := os.ReadFile(path)
	if !strings.HasPrefix(string(text), "# mine\n") || strings.Contains(string(text), "stale") || !strings.Contains(string(text), "says: Lights on.") {
		t.Errorf("recorded:\n%s", text)
	}
	scenarios, err = scenario.Load(filepath.Dir(path))
	must.OK(t, err)
	allPass(t, run(t, scenarios, scenario.Options{}), 2)
	silenced := parse(t, strings.Replace(string(text), "wake_at: 1s", "wake_at: []", 1))
	if n := run(t, silenced, scenario.Options{}).Count(metrics.Failed); n != 2 {
		t.Errorf("%d of 2 fail without the wake word", n)
	}
}

func TestRecordKeepsTheBoundsOnSTTAudio(t *testing.T) {
	for _, bounds := range []string{"[]", "[{at_least: 1.5, at_most: 2}]"} {
		path := filepath.Join(t.TempDir(), "lights.yaml")
		must.OK(t, os.WriteFile(path, []byte("listeners: [dinkum]"+scripted+"expect: {stt_audio: "+bounds+"}\n"), 0o600))
		scenarios, err := scenario.Load(path)
		must.OK(t, err)
		must.OK(t, scenario.Record(scenarios[0], run(t, scenarios, scenario.Options{Observe: true})))
		text := string(must.Read(t, path))
		if !strings.Contains(text, "stt_audio: []") && !strings.Contains(text, "at_least: 1.5") {
			t.Errorf("%s became:\n%s", bounds, text)
		}
	}
}

func TestFormat1KeepsOpening(t *testing.T) {
	scenarios, err := scenario.Load("../../testdata/scenario-format-1")
	must.OK(t, err)
	allPass(t, run(t, scenarios, scenario.Options{}), 1)
}

func TestNewerFormatIsRefused(t *testing.T) {
	text := strings.Replace(string(must.Read(t, "../../testdata/scenario-format-1/most-keys.yaml")), "format: 1", "format: 2\nnew: key", 1)
	_, err := scenario.Parse([]byte(text), "next.yaml")
	if err == nil || !strings.HasPrefix(err.Error(), "next.yaml: format 2 is from a newer piwwbench") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	files, _ := filepath.Glob("starter/*")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if strings.Contains(string(text), "mycroft_conf") {
			return // it would open whatever file the fuzzer names
		}
		if s, err := scenario.Parse(text, "fuzz.yaml"); (s == nil) == (err == nil) {
			t.Errorf("got %v and %v", s, err)
		}
	})
}
