package listener_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	lt "github.com/piwwbench/piwwbench/harness/listener/listenertest"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// These cover what no trace does. The expected values come from reading upstream's code.

// script is a microphone that gives a chunk for each character: a dot for
// silence, an s for speech, a W for the wake word, and a digit for silence
// before which it sends that message.
type script struct {
	text     string
	length   int
	bus      *bus.Local
	messages []bus.Message
}

func (s *script) ChunkLength() int { return s.length }

func (s *script) ReadChunk() ([]int16, error) {
	if s.text == "" {
		return nil, io.EOF
	}
	c := s.text[0]
	if s.text = s.text[1:]; c >= '0' && c <= '9' {
		_ = s.bus.Emit(s.messages[c-'0'])
	}
	return slices.Repeat([]int16{map[byte]int16{'s': 3000, 'W': 3001}[c]}, s.length), nil
}

// marked hears the script's W.
type marked struct{ found bool }

func (m *marked) Update(chunk []int16) { m.found = m.found || chunk[0] == 3001 }
func (m *marked) Found() bool          { defer m.Reset(); return m.found }
func (m *marked) Reset()               { m.found = false }

type sttFunc func(samples []int16) ([]listener.Hypothesis, error)

func (f sttFunc) Transcribe(samples []int16, _ string) ([]listener.Hypothesis, error) {
	return f(samples)
}

// lengthSTT says how many samples it was given.
var lengthSTT = sttFunc(func(samples []int16) ([]listener.Hypothesis, error) {
	return []listener.Hypothesis{{Text: fmt.Sprint(len(samples)), Confidence: 1}}, nil
})

func TestUntracedBehaviour(t *testing.T) {
	send := func(types ...string) (messages []bus.Message) {
		for _, msgType := range types {
			messages = append(messages, bus.Message{Type: msgType})
		}
		return messages
	}
	file, err := os.ReadFile("../../internal/sample/data/listener/wake.flac")
	must.OK(t, err)
	clip := bus.Object{"audio": base64.StdEncoding.EncodeToString(file)}
	failing := func(err error) listener.STT {
		return sttFunc(func([]int16) ([]listener.Hypothesis, error) { return nil, err })
	}
	calm := strings.Repeat(".", 30)
	classicCommand := calm + calm + "Wssssssssssss" + calm
	for name, c := range map[string]struct {
		kind, audio string
		config      bus.Object
		messages    []bus.Message
		stt         listener.STT
		want        string
	}{
		"mute and unmute": {"dinkum", "0W2.1W", nil, send("mycroft.mic.mute", "mycroft.mic.unmute", "mycroft.mic.get_status"), nil, "mycroft.mic.get_status.response map[muted:true] wakeword record_begin"},
		"output is heard": {"dinkum", "0W", nil, send("recognizer_loop:audio_output_start"), nil, "wakeword record_begin"},
		"output is muted": {"dinkum", "0W", bus.Object{"mute_during_output": true}, send("recognizer_loop:audio_output_start"), nil, ""},
		"sleeping mode": {"dinkum", "0Wsss" + calm, nil, []bus.Message{{Type: "recognizer_loop:state.set", Data: bus.Object{"mode": "sleeping"}}}, nil,
			"state map[mode:sleeping state:wakeword] wakeword record_begin"},
		"volume is restored": {"dinkum", "012", bus.Object{"fake_barge_in": true},
			[]bus.Message{{Type: "mycroft.volume.decrease", Data: bus.Object{"percent": -0.2}}, {Type: "recognizer_loop:state.set", Data: bus.Object{"state": "recording"}}, {Type: "ovos.stop"}}, nil,
			"mycroft.volume.set map[percent:0.3 play_sound:false] record_begin state map[mode:wakeword state:recording] mycroft.volume.set map[percent:0.5 play_sound:false] record_end mycroft.audio.play_sound map[uri:snd/end_listening.wav]"},
		// Ten chunks of speech fill 43 frames of 480 samples, and 9 silent frames end it.
		"silence is trimmed":                     {"dinkum", "Wsssssssss" + calm, nil, nil, lengthSTT, "wakeword record_begin record_end utterance map[lang:en-US utterances:[24960]]"},
		"speech after a pause is trimmed too":    {"dinkum", "Wsssssssss...ssssss" + calm, nil, nil, lengthSTT, "wakeword record_begin record_end utterance map[lang:en-US utterances:[24960]]"},
		"a request under both names counts once": {"dinkum", "01", nil, send("mycroft.mic.listen", "ovos.mic.listen"), nil, "record_begin"},
		"deaf after a recording in sleep": {"classic", "0" + classicCommand + "1" + classicCommand, nil, send("recognizer_loop:sleep", "recognizer_loop:wake_up"), lengthSTT,
			"wakeword record_begin record_end wakeword record_begin record_end"},
		"pre-wake VAD": {"dinkum", ".0s0" + calm + calm + "0W.", bus.Object{"vad_pre_wake_enabled": true}, send("recognizer_loop:state.get"), nil, "state map[mode:wakeword state:pre_wake_vad] state map[mode:wakeword state:wakeword] state map[mode:wakeword state:pre_wake_vad] wakeword record_begin"},
		"audio in a message": {"dinkum", "012", nil,
			[]bus.Message{{Type: "recognizer_loop:b64_audio", Data: clip}, {Type: "recognizer_loop:b64_transcribe", Data: clip}, {Type: "recognizer_loop:b64_audio", Data: bus.Object{"audio": 3}}},
			&lt.StreamingSTT{Transcript: "hi", Confidence: 0.5}, "speech.recognition.unknown b64_transcribe.response map[lang:en-US transcriptions:[[hi 0.5]]]"},
		"STT panics":  {"dinkum", "Wsss" + calm, nil, nil, sttFunc(func([]int16) ([]listener.Hypothesis, error) { panic("boom") }), "wakeword record_begin record_end speech.recognition.unknown"},
		"mutes nest":  {"classic", "001212", nil, send("mycroft.mic.mute", "mycroft.mic.unmute", "mycroft.mic.get_status"), nil, "mycroft.mic.get_status.response map[muted:true] mycroft.mic.get_status.response map[muted:false]"},
		"STT offline": {"classic", classicCommand, nil, nil, failing(listener.ErrOffline), "wakeword record_begin record_end enclosure.notify.no_internet"},
		"STT refuses": {"classic", classicCommand, nil, nil, failing(listener.ErrRequest), "wakeword record_begin record_end"},
		"STT fails":   {"classic", classicCommand, nil, nil, failing(io.ErrClosedPipe), "wakeword record_begin record_end mycroft.speech.recognition.unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			var b bus.Local
			var said []string
			b.Subscribe(bus.All, func(m bus.Message) {
				if slices.ContainsFunc(c.messages, func(sent bus.Message) bool { return sent.Type == m.Type }) {
					return
				}
				if said = append(said, strings.TrimPrefix(m.Type, "recognizer_loop:")); len(m.Data) > 0 && m.Type != bus.WakeWord {
					said = append(said, fmt.Sprint(m.Data))
				}
			})
			config := listener.DefaultConfig()
			config.ConfirmListening, config.FakeBargeIn = false, false
			for key, value := range c.config {
				must.OK(t, config.Set(key, value))
			}
			if c.stt == nil {
				c.stt = &lt.StreamingSTT{}
			}
			l, err := listener.New(c.kind, config, listener.Parts{
				Microphone: &script{c.audio, listener.DefaultConfig().ChunkLength(c.kind), &b, c.messages}, VAD: &lt.VAD{}, STT: c.stt,
				Hotwords: []listener.Hotword{{Name: "w", Role: listener.RoleListen, Engine: &marked{}}},
			}, &b)
			must.OK(t, err)
			must.OK(t, l.Run(t.Context()))
			if diff := cmp.Diff(c.want, strings.Join(said, " ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRegisteredLoopInAHarness(t *testing.T) {
	h := lt.NewHarness(t, "timed", lt.Options{STT: &lt.StreamingSTT{Transcript: "hello"}})
	h.Feed(lt.NewMicrophone(make([]int16, audio.SampleRate)))
	h.AssertWakeWordDetected()
	h.AssertUtteranceEmitted("hello")
}

func TestRegisterRefuses(t *testing.T) {
	create := func(listener.Config, listener.Parts, bus.Bus) (listener.Listener, error) { return &timed{}, nil }
	for _, d := range []listener.Definition{{Kind: "dinkum", ChunkLength: 1, New: create}, {Kind: "a/b", ChunkLength: 1, New: create}, {Kind: "a", New: create}, {Kind: "a", ChunkLength: 1}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%q with chunks of %d was taken", d.Kind, d.ChunkLength)
				}
			}()
			listener.Register(d)
		}()
	}
}

func TestMycroftConf(t *testing.T) {
	read := func(text string) (listener.Config, error) {
		path := filepath.Join(t.TempDir(), "mycroft.conf")
		must.OK(t, os.WriteFile(path, []byte(text), 0o644))
		config := listener.DefaultConfig()
		err := config.ReadMycroftConf(path)
		return config, err
	}
	got, err := read("\ufeff{\r\n // a comment\r\n # another\r\n \"lang\": \"de-DE\", \"confirm_listening\": false, \"stt\": {\"url\": \"http://x//y\"},\r\n" +
		` "listener": {"silence_end": 1, "hybrid_listen": true, "speech_begin": null, "VAD": {},}, "Audio": {"native_sources": ["a"]}} // end`)
	must.OK(t, err)
	want := listener.DefaultConfig()
	want.Lang, want.ConfirmListening, want.SilenceEnd, want.HybridListen, want.NativeSources = "de-DE", false, 1, true, []string{"a"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for text, want := range map[string]string{
		`{"listener": {"silence_end": "long"}}`: "silence_end must be a number",
		`{"listener": {"max_transcripts": -1}}`: "max_transcripts must be from 0 to 1000, not -1",
		"{\n\"a\" 1}":                           "line 2",
		`[]`:                                    "JSON object",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// BenchmarkLoops reports how many times faster than real time each loop runs
// with mocks, over a command every ten seconds. The aim is 2,000.
func BenchmarkLoops(b *testing.B) {
	cycle := slices.Concat(make([]int16, 4*audio.SampleRate), slices.Repeat([]int16{3001}, 2*audio.SampleRate), make([]int16, 4*audio.SampleRate))
	samples := slices.Repeat(cycle, 60)
	for _, kind := range []string{listener.KindDinkum, listener.KindSimple, listener.KindClassic} {
		b.Run(kind, func(b *testing.B) {
			var heard float64
			for b.Loop() {
				var local bus.Local
				utterances := 0
				local.Subscribe(bus.Utterance, func(bus.Message) { utterances++ })
				l, err := listener.New(kind, listener.DefaultConfig(), listener.Parts{
					Microphone: &listener.SourceMicrophone{Source: audio.FromSamples(samples), Length: listener.DefaultConfig().ChunkLength(kind)},
					Hotwords:   []listener.Hotword{{Name: "w", Role: listener.RoleListen, Engine: &marked{}}},
					VAD:        &lt.VAD{}, STT: &lt.StreamingSTT{Transcript: "hello"},
				}, &local)
				must.OK(b, err)
				if must.OK(b, l.Run(b.Context())); utterances != 60 {
					b.Fatalf("%d utterances of 60", utterances)
				}
				heard += l.Seconds()
			}
			b.ReportMetric(heard/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
