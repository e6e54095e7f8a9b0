package listener_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/listenertest"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// testdata/traces/README.md describes these files.
type trace struct {
	Listener   string
	Recorded   string
	SampleRate int `json:"sample_rate"`
	ChunkBytes int `json:"chunk_bytes"`
	Config     map[string]any
	Audio      []struct {
		Chunks    int
		Amplitude int16
		NoAudio   bool `json:"no_audio"`
	}
	Hotwords []struct {
		Name, Utterance string
		Role            listener.Role
		FiresAt         []int  `json:"fires_at"`
		BusEvent        string `json:"bus_event"`
		STTLang         string `json:"stt_lang"`
	}
	Verifiers   [][]string
	STT         []sttResult
	FallbackSTT []sttResult `json:"fallback_stt"`
	Inject      []event
	Expect      map[string][]bus.Object
}

type sttResult struct {
	Hypotheses []listener.Hypothesis
	Error      any
}

type event struct {
	Chunk int
	bus.Message
}

// A replay is the scripted microphone, and notes what the listener does.
type replay struct {
	trace
	bus       bus.Local
	listener  listener.Listener
	chunks    [][]int16
	chunk     int
	injecting int // 1 until the injected message has passed, then 2
	got       map[string][]bus.Object
}

func (r *replay) note(list string, entry bus.Object) {
	entry["chunk"] = r.chunk
	r.got[list] = append(r.got[list], entry)
}

func (r *replay) ChunkLength() int { return r.ChunkBytes / 2 }

func (r *replay) ReadChunk() ([]int16, error) {
	if states := r.got["states"]; r.chunk == 0 || r.chunk > 0 && states[len(states)-1]["state"] != r.listener.State() {
		r.note("states", bus.Object{"state": r.listener.State()})
	}
	if r.chunk++; r.chunk == len(r.chunks) {
		return nil, io.EOF
	}
	for _, e := range r.Inject {
		if e.Chunk == r.chunk {
			r.injecting = 1
			if err := r.bus.Emit(e.Message); err != nil {
				return nil, err
			}
			r.injecting = 0
		}
	}
	return r.chunks[r.chunk], nil
}

func (r *replay) observe(m bus.Message) {
	if r.injecting == 1 {
		r.injecting = 2
		return
	}
	context := m.Forward("", nil).Context
	delete(context, "session")
	entry := bus.Object{"type": m.Type, "data": m.Data, "context": context}
	if r.injecting > 0 {
		entry["reply_to_inject"] = true
	}
	r.note("events", entry)
}

type scriptedEngine struct {
	*replay
	firesAt []int
	flag    bool
}

func (e *scriptedEngine) Update([]int16) { e.flag = e.flag || slices.Contains(e.firesAt, e.chunk) }

func (e *scriptedEngine) Found() bool { defer e.Reset(); return e.flag }
func (e *scriptedEngine) Reset()      { e.flag = false }

type scriptedSTT struct {
	*replay
	name    string
	results []sttResult
}

func (s *scriptedSTT) StartStream()   {}
func (s *scriptedSTT) Stream([]int16) {}

func (s *scriptedSTT) Transcribe(samples []int16, _ string) ([]listener.Hypothesis, error) {
	s.note("stt_calls", bus.Object{"engine": s.name, "bytes": 2 * len(samples), "crc32": crc32.ChecksumIEEE(pcm.Bytes(samples))})
	if result := next(&s.results); result.Error == nil || result.Error == false {
		return result.Hypotheses, nil
	}
	return nil, errors.New("scripted")
}

// next takes the first of a script, whose last item repeats.
func next[T any](script *[]T) T {
	first := (*script)[0]
	if len(*script) > 1 {
		*script = (*script)[1:]
	}
	return first
}

func (r *replay) parts() listener.Parts {
	p := listener.Parts{Microphone: r, VAD: &listenertest.VAD{}, STT: &scriptedSTT{r, "stt", r.STT}}
	if len(r.FallbackSTT) > 0 {
		p.FallbackSTT = &scriptedSTT{r, "fallback_stt", r.FallbackSTT}
	}
	for _, h := range r.Hotwords {
		engine := &scriptedEngine{replay: r, firesAt: h.FiresAt}
		p.Hotwords = append(p.Hotwords, listener.Hotword{Name: h.Name, Role: h.Role, Module: "scripted", Engine: engine, Utterance: h.Utterance, BusEvent: h.BusEvent, Lang: h.STTLang})
	}
	for i, outcomes := range r.Verifiers {
		p.Verifiers = append(p.Verifiers, listener.VerifierFunc(func([]int16) (bool, error) {
			outcome := next(&outcomes)
			if r.note("verifier_calls", bus.Object{"verifier": i, "outcome": outcome}); outcome == "error" {
				return false, errors.New("scripted")
			}
			return outcome == "accept", nil
		}))
	}
	return p
}

var recordFrom = flag.String("record", "", "record the traces again from the listeners of this Python")

// rewrite replaces the end of a trace's text, from the key "recorded" on.
func rewrite(t *testing.T, file, text, version string, expect map[string][]bus.Object) {
	var lists []string
	for _, name := range slices.Sorted(maps.Keys(expect)) {
		var lines []string
		for _, entry := range expect[name] {
			line, err := json.Marshal(entry)
			must.OK(t, err)
			lines = append(lines, "      "+string(line))
		}
		lists = append(lists, fmt.Sprintf("    %q: [\n%s\n    ]", name, strings.Join(lines, ",\n")))
	}
	script, _, _ := strings.Cut(text, `  "recorded":`)
	text = fmt.Sprintf("%s  \"recorded\": %q,\n  \"expect\": {\n%s\n  }\n}\n", script, version, strings.Join(lists, ",\n"))
	must.OK(t, os.WriteFile(file, []byte(text), 0o644))
}

func TestRecordedTraces(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/traces/*.json")
	if len(files) == 0 {
		t.Fatal("found no traces")
	}
	var install *python.Install
	if *recordFrom != "" {
		var err error
		install, err = python.Open(t.Context(), *recordFrom)
		must.OK(t, err)
		defer install.Close()
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			r := &replay{chunk: -1, got: map[string][]bus.Object{}}
			text, err := os.ReadFile(file)
			must.OK(t, err)
			must.OK(t, json.Unmarshal(text, &r.trace))
			if r.SampleRate != 16000 {
				t.Fatalf("the loops run at 16 kHz, not %d", r.SampleRate)
			}
			for _, run := range r.Audio {
				var chunk []int16
				if !run.NoAudio {
					chunk = slices.Repeat([]int16{run.Amplitude, -run.Amplitude}, r.ChunkLength())[:r.ChunkLength()]
				}
				r.chunks = append(r.chunks, slices.Repeat([][]int16{chunk}, run.Chunks)...)
			}
			config := listener.DefaultConfig()
			for key, value := range r.Config {
				must.OK(t, config.Set(key, value))
			}
			r.bus.Subscribe(bus.All, r.observe)
			if install == nil {
				r.listener, err = listener.New(r.Listener, config, r.parts(), &r.bus)
			} else {
				keys := append(slices.Collect(maps.Keys(r.Config)), "vad_pre_wake_enabled")
				r.listener, err = install.New(r.Listener, config, r.parts(), &r.bus, python.Options{Keys: keys})
			}
			must.OK(t, err)
			defer r.listener.Close()
			must.OK(t, r.listener.Run(t.Context()))

			var got map[string][]bus.Object
			encoded, err := json.Marshal(r.got)
			must.OK(t, errors.Join(err, json.Unmarshal(encoded, &got)))
			// It names the scripted engine's Python class.
			for _, e := range got["events"] {
				delete(e["data"].(bus.Object), "engine")
			}
			if install != nil {
				rewrite(t, file, string(text), install.Version(r.Listener), got)
				return
			}
			if r.Recorded != listener.PortVersion(r.Listener) {
				t.Errorf("it was recorded from %s, and the port follows %s", r.Recorded, listener.PortVersion(r.Listener))
			}
			empty := cmpopts.IgnoreMapEntries(func(_ string, list []bus.Object) bool { return len(list) == 0 })
			if diff := cmp.Diff(r.Expect, got, empty); diff != "" {
				t.Errorf("-upstream +port:\n%s", diff)
			}
		})
	}
}
