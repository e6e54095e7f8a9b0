package listenertest_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	lt "github.com/piwwbench/piwwbench/harness/listener/listenertest"
)

func TestMain(m *testing.M) {
	engines.Register(enginetest.Fake("fake"))
	worker.Main()
	os.Exit(m.Run())
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// failure returns what a test would have failed with, or "".
func failure(test func(lt.T)) (message string) {
	defer func() { message, _ = recover().(string) }()
	test(panicT{})
	return ""
}

type panicT struct{ exampleT }

func (panicT) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func TestVerifierGate(t *testing.T) {
	panics := listener.VerifierFunc(func([]int16) (bool, error) { panic("boom") })
	for name, c := range map[string]struct {
		after     int
		verifiers []listener.Verifier
		detected  bool
	}{
		"no verifier":     {3, nil, true},
		"all accept":      {3, []listener.Verifier{lt.Accept, lt.Accept}, true},
		"one rejects":     {3, []listener.Verifier{lt.Accept, lt.Reject}, false},
		"one fails":       {3, []listener.Verifier{lt.Fail}, true},
		"one panics":      {3, []listener.Verifier{panics}, true},
		"panic, rejected": {3, []listener.Verifier{panics, lt.Reject}, false},
		"no wake word":    {6, []listener.Verifier{lt.Accept}, false},
	} {
		t.Run(name, func(t *testing.T) {
			loop := lt.NewVoiceLoop(t, lt.Options{Engines: lt.Engines{"hey_mycroft": &lt.HotwordEngine{TriggerAfter: c.after}}, Verifiers: c.verifiers})
			if messages := loop.FeedChunks(lt.Silence(5)...); c.detected {
				equal(t, 2, len(loop.AssertWakeWordDetected(messages)))
			} else {
				equal(t, 0, len(loop.AssertWakeWordSuppressed(messages)))
			}
		})
	}
}

func TestAssertionsFail(t *testing.T) {
	onlyBegin := []bus.Message{{Type: bus.RecordBegin}}
	for want, test := range map[string]func(lt.VoiceLoop){
		"expected recognizer_loop:record_begin; captured []":                         func(l lt.VoiceLoop) { l.FeedChunks(lt.Silence(1)...); l.AssertRecordBeginEmitted(nil) },
		"expected recognizer_loop:wakeword; captured [recognizer_loop:record_begin]": func(l lt.VoiceLoop) { l.AssertWakeWordDetected(onlyBegin) },
		"expected no recognizer_loop:record_begin":                                   func(l lt.VoiceLoop) { l.AssertWakeWordSuppressed(onlyBegin) },
		"expected recognizer_loop:utterance":                                         func(l lt.VoiceLoop) { l.FeedFile(command); l.FeedChunks(); l.AssertUtteranceEmitted("") },
		`expected the utterance "hello"; captured ["hello world"]`:                   func(l lt.VoiceLoop) { l.FeedFile(command); l.AssertUtteranceEmitted("hello") },
		"The audio ended while the listener was still recording":                     func(l lt.VoiceLoop) { l.AssertUtteranceEmitted("", onlyBegin) },
		"missing.wav": func(l lt.VoiceLoop) { l.FeedFile("missing.wav") },
	} {
		got := failure(func(t lt.T) { test(lt.NewVoiceLoop(t, lt.Options{STT: &lt.StreamingSTT{Transcript: "hello world"}})) })
		if !strings.Contains(got, want) {
			t.Errorf("failed with %q, want %q", got, want)
		}
	}
	wrongWords := lt.VoiceLoopTest{AudioFile: command, STT: &lt.StreamingSTT{Transcript: "hello"}, ExpectUtterance: "goodbye"}
	if failure(func(t lt.T) { wrongWords.Execute(t) }) == "" {
		t.Error("another utterance passed")
	}
	rejected := lt.VoiceLoopTest{Verifiers: []listener.Verifier{lt.Reject}}
	if failure(func(t lt.T) { rejected.Execute(t) }) == "" {
		t.Error("a suppressed wake word passed for a recording")
	}
	rejected.ExpectSuppressed = true
	equal(t, 0, len(rejected.Execute(t)))
}

func TestEmptyTranscriptIsUnknown(t *testing.T) {
	for _, h := range []*lt.Harness{lt.NewVoiceLoop(t, lt.Options{}).Harness, lt.NewSimpleListener(t, lt.Options{}), lt.NewClassicListener(t, lt.Options{})} {
		if types := lt.Types(h.FeedFile(command)); !slices.Contains(types, bus.Unknown) || slices.Contains(types, bus.Utterance) {
			t.Errorf("%T sent %v", h.Listener, types)
		}
	}
}

func TestRealParts(t *testing.T) {
	loud := slices.Repeat([]int16{20000}, 1024)
	for verifier, want := range map[string]int{"fake:setting=0.2": 2, "fake:setting=0.8": 0} {
		loop := lt.NewVoiceLoop(t, lt.Options{
			Engines:   lt.Engines{"alexa": lt.RealEngine(t, "fake", "alexa")},
			Verifiers: []listener.Verifier{lt.RealVerifier(t, verifier, "alexa")},
		})
		loop.AssertWakeWordSuppressed(loop.FeedChunks(lt.Silence(5)...))
		equal(t, want, len(loop.FeedChunks(loud)))
	}
}

func TestBrokenRealPartFailsTheTest(t *testing.T) {
	engine := func(spec string) func(lt.T) lt.Options {
		return func(t lt.T) lt.Options {
			return lt.Options{Engines: lt.Engines{"alexa": lt.RealEngine(t, spec, "alexa")}}
		}
	}
	for want, options := range map[string]func(lt.T) lt.Options{
		"unknown engine":                    engine("fak"),
		"one setting":                       engine("fake:setting=0.2/0.4"),
		"starting the engine fake":          engine("fake:fault=error"),
		"part of the listener failed: fake": engine("fake:fault=error,at=0.5"),
		"part of the listener failed": func(t lt.T) lt.Options {
			return lt.Options{Verifiers: []listener.Verifier{lt.RealVerifier(t, "fake:fault=error", "alexa")}}
		},
	} {
		if got := failure(func(t lt.T) { lt.NewVoiceLoop(t, options(t)).FeedFile(command) }); !strings.Contains(got, want) {
			t.Errorf("failed with %q, want %q", got, want)
		}
	}
}

func TestTimersAndTail(t *testing.T) {
	speech := slices.Repeat([]int16{3000}, audio.SampleRate)
	ends := func(configure func(*listener.Config)) float64 {
		h := lt.NewSimpleListener(t, lt.Options{Configure: configure})
		h.Feed(lt.NewMicrophone(speech))
		return h.Listener.Seconds()
	}
	if tight, slow := ends(nil), ends(func(c *listener.Config) { c.MaxSilenceSeconds = 1.5 }); tight > 1.4 || slow < 2.5 {
		t.Errorf("a second of speech ended at %v s, and with a device's timer at %v s", tight, slow)
	}
	for tail, want := range map[time.Duration]bool{0: false, 3 * time.Second: true} {
		m := lt.NewMicrophone(speech)
		m.Tail = tail
		equal(t, want, slices.Contains(lt.Types(lt.NewVoiceLoop(t, lt.Options{}).Feed(m)), bus.RecordEnd))
	}
}

func TestClassicBridge(t *testing.T) {
	m, err := lt.OpenMicrophone(command)
	if err != nil {
		t.Fatal(err)
	}
	m.Tail = 5 * time.Second
	word := lt.NewHotwordContainer(nil).Hotwords()
	loop, err := listener.NewClassic(listener.DefaultConfig(), listener.Parts{Microphone: m, Hotwords: word, STT: &lt.StreamingSTT{Transcript: " Hello "}})
	if err != nil {
		t.Fatal(err)
	}
	var b bus.Local
	listener.Bridge(loop, &b)
	capture := bus.NewCaptureSession(&b, bus.CaptureOptions{End: []string{bus.Utterance}})
	equal(t, nil, loop.Run(t.Context()))
	messages := capture.Finish()
	equal(t, []string{bus.WakeWord, bus.RecordBegin, bus.RecordEnd, bus.Utterance}, lt.Types(messages))
	equal(t, []string{"hello"}, messages[3].Utterances())
}

func TestMocks(t *testing.T) {
	engine := &lt.HotwordEngine{KeyPhrase: "Hey Jarvis", TriggerAfter: 2}
	var found []bool
	for range 3 {
		engine.Update(nil)
		found = append(found, engine.Found(), engine.Found())
	}
	equal(t, []bool{false, false, true, false, true, false}, found)
	equal(t, "hey_jarvis", engine.Name())

	container := lt.NewHotwordContainer(lt.Engines{"a": engine})
	container.Reset()
	container.Update(nil)
	equal(t, "", container.Found())
	equal(t, []any{false, true, "a", 0}, []any{container.Trigger("b"), container.Trigger("a"), container.Found(), engine.Updates})

	vad := &lt.VAD{}
	equal(t, []bool{true, true, false}, []bool{vad.Silent(nil), vad.Silent([]int16{0}), vad.Silent([]int16{0, -1})})
	equal(t, 3, vad.Calls)
}

func TestFileMicrophone(t *testing.T) {
	samples := slices.Repeat([]int16{257}, 1500)
	f, _ := os.Create(filepath.Join(t.TempDir(), "a.wav"))
	equal(t, nil, errors.Join(audio.WriteWAV(f, audio.FromSamples(samples)), f.Close()))
	wav, _ := os.ReadFile(f.Name())
	for _, b := range [][]byte{wav, slices.Repeat([]byte{1}, 3000)} {
		m, err := lt.BytesMicrophone(b)
		equal(t, nil, err)
		exhausted := 0
		m.OnExhausted = func() bool { exhausted++; return exhausted < 2 }
		var heard []int16
		var lengths []int
		for chunk, err := m.ReadChunk(); !errors.Is(err, io.EOF); chunk, err = m.ReadChunk() {
			heard, lengths = append(heard, chunk...), append(lengths, len(chunk))
		}
		equal(t, slices.Concat([]int{1024, 476}, slices.Repeat([]int{1024}, 25), []int{0}), lengths)
		equal(t, true, slices.Equal(samples, heard[:1500]))
	}
}
