// Package listenertest tests what a listener says on the bus, as ovoscope does in Python.
//
// [NewVoiceLoop], [NewSimpleListener] and [NewClassicListener] wire a loop to a
// bus and to mocks, and [NewHarness] does so for a loop of your own. Feed one
// audio, and assert on the messages. Everything ends with the test.
//
// Any mock may be replaced by a real part: [RealEngine], [RealVerifier], or one from package vad or stt.
package listenertest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/python"
)

// T is the part of testing.TB that is used here.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Options replace a harness's mocks. All are optional.
type Options struct {
	// Engines is one HotwordEngine by default. The simple and classic loops use the first.
	Engines Engines
	// Verifiers are for dinkum.
	Verifiers []listener.Verifier
	// VAD is the mock by default, to which a real room's noise is speech.
	VAD listener.VAD
	STT listener.STT
	// Configure may change the harness's settings, which are tighter than a device's.
	Configure func(*listener.Config)
	// ChunkLength is the number of samples in a read: 1024 when zero.
	ChunkLength int
	// Python, if set, is an interpreter whose installed listener runs in place of the port.
	Python string
}

// A Harness is a listener on a bus that is being captured.
type Harness struct {
	Bus      *bus.Local
	Listener listener.Listener
	// Hotwords holds the engines and the verifiers.
	Hotwords *HotwordContainer

	t           T
	kind        string
	chunkLength int
	current     listener.Microphone
	messages    []bus.Message
	stop        context.CancelFunc
	// parts are what the test gave, any of which may be fallible.
	parts []any
}

// NewHarness wires up a listener of any kind, such as one that was given to
// listener.Register. It starts from a device's settings, with Bare set.
func NewHarness(t T, kind string, opts Options) *Harness {
	t.Helper()
	return newHarness(t, kind, opts, listener.DefaultConfig())
}

func newHarness(t T, kind string, opts Options, config listener.Config) *Harness {
	t.Helper()
	h := &Harness{Bus: &bus.Local{}, Hotwords: NewHotwordContainer(opts.Engines, opts.Verifiers...), t: t, kind: kind}
	h.chunkLength = cmp.Or(opts.ChunkLength, defaultChunkLength)
	h.parts = []any{opts.VAD, opts.STT}
	for _, e := range opts.Engines {
		h.parts = append(h.parts, e)
	}
	for _, v := range opts.Verifiers {
		h.parts = append(h.parts, v)
	}
	config.Bare, config.Lang = true, "en-us"
	if opts.Configure != nil {
		opts.Configure(&config)
	}
	parts := listener.Parts{Microphone: relay{h}, VAD: opts.VAD, STT: opts.STT, Hotwords: h.Hotwords.Hotwords(), Verifiers: []listener.Verifier{h.Hotwords}}
	if parts.VAD == nil {
		parts.VAD = &VAD{}
	}
	if parts.STT == nil {
		parts.STT = &StreamingSTT{}
	}
	if mock, ok := parts.STT.(*StreamingSTT); ok && kind == listener.KindClassic {
		parts.STT = classicEntry{mock}
	}
	h.Bus.Subscribe(bus.All, func(m bus.Message) {
		h.messages = append(h.messages, m)
		// These two loops would go on for ever upstream, so ovoscope stops them here.
		if m.Type == bus.RecordEnd && (kind == listener.KindSimple || kind == listener.KindClassic) && h.stop != nil {
			h.stop()
		}
	})
	var err error
	if opts.Python == "" {
		h.Listener, err = listener.New(kind, config, parts, h.Bus)
	} else {
		h.Listener, err = h.installed(opts, config, parts)
	}
	if err != nil {
		t.Fatalf("making the %s listener: %v", kind, err)
	}
	t.Cleanup(h.Listener.Close)
	return h
}

func (h *Harness) installed(opts Options, config listener.Config, parts listener.Parts) (listener.Listener, error) {
	install, err := python.Open(context.Background(), opts.Python)
	if err != nil {
		return nil, err
	}
	h.t.Cleanup(install.Close)
	if len(opts.Verifiers) == 0 {
		parts.Verifiers = nil // releases that have no gate can still run
	}
	// The mock engine counts chunks, so a VAD must not hold them back unless the test asks for it.
	l, err := install.New(h.kind, config, parts, h.Bus, python.Options{Keys: []string{"vad_pre_wake_enabled"}})
	h.parts = append(h.parts, l)
	return l, err
}

// relay lets one loop hear a new microphone at each feed.
type relay struct{ h *Harness }

func (r relay) ChunkLength() int            { return r.h.chunkLength }
func (r relay) ReadChunk() ([]int16, error) { return r.h.current.ReadChunk() }

// classicEntry gives no result for an empty transcript, as the mock does when the classic loop calls it.
type classicEntry struct{ *StreamingSTT }

func (s classicEntry) Transcribe(samples []int16, lang string) ([]listener.Hypothesis, error) {
	if s.Transcript == "" {
		return nil, nil
	}
	return s.StreamingSTT.Transcribe(samples, lang)
}

// A VoiceLoop is a harness around dinkum.
type VoiceLoop struct{ *Harness }

// NewVoiceLoop wires up dinkum without its service.
func NewVoiceLoop(t T, opts Options) VoiceLoop {
	t.Helper()
	config := listener.DefaultConfig()
	config.RecordingTimeoutWithSilence, config.InstantListen, config.RemoveSilence = 5, false, false
	return VoiceLoop{newHarness(t, listener.KindDinkum, opts, config)}
}

// FeedChunks runs only the wake-word check and the verifiers on each chunk, and returns the messages.
func (v VoiceLoop) FeedChunks(chunks ...[]int16) []bus.Message {
	v.t.Helper()
	v.messages = nil
	gate := v.Listener.(interface{ CheckWakeWord(chunk []int16) error })
	for _, chunk := range chunks {
		if err := gate.CheckWakeWord(chunk); err != nil {
			v.t.Fatalf("feeding a chunk: %v", err)
		}
	}
	return v.outcome()
}

// NewSimpleListener wires up the simple loop, with timers that end a command after 0.1 s of silence.
func NewSimpleListener(t T, opts Options) *Harness {
	t.Helper()
	if len(opts.Engines) == 0 {
		opts.Engines = Engines{"hey_mycroft": &HotwordEngine{TriggerAfter: 2}}
	}
	config := listener.DefaultConfig()
	config.MinSpeechSeconds, config.MaxSilenceSeconds = 0, 0.1
	return newHarness(t, listener.KindSimple, opts, config)
}

// NewClassicListener wires up the classic loop, which spends the first 1.92 s of audio on calibrating.
func NewClassicListener(t T, opts Options) *Harness {
	t.Helper()
	config := listener.DefaultConfig()
	config.ConfirmListening = false
	return newHarness(t, listener.KindClassic, opts, config)
}

// FeedFile runs the whole loop over an audio file, and returns the messages.
func (h *Harness) FeedFile(path string) []bus.Message {
	h.t.Helper()
	m, err := OpenMicrophone(path)
	if err != nil {
		h.t.Fatalf("%v", err)
	}
	return h.Feed(m)
}

// Feed runs the whole loop over a microphone's audio and tail, and returns the
// messages. The simple and classic loops stop at the first record end, and until
// then get up to 15 s more: silence for classic, empty reads for simple.
// A part with a method Err() error fails the test when that reports one.
func (h *Harness) Feed(m *FileMicrophone) []bus.Message {
	h.t.Helper()
	const grace = 15 * time.Second
	switch {
	case h.kind == listener.KindClassic:
		m.Tail += grace
	case h.kind == listener.KindSimple && m.OnExhausted == nil:
		left := audio.Samples(grace)
		m.OnExhausted = func() bool {
			left -= int64(h.chunkLength)
			return left > 0
		}
	}
	var ctx context.Context
	ctx, h.stop = context.WithCancel(context.Background())
	defer h.stop()
	m.length = h.chunkLength
	h.current, h.messages = m, nil
	if err := h.Listener.Run(ctx); err != nil && ctx.Err() == nil {
		h.t.Fatalf("running the %s listener: %v", h.kind, err)
	}
	return h.outcome()
}

// outcome ends a feed. A loop takes a broken part for a quiet one, which would let a test of silence pass.
func (h *Harness) outcome() []bus.Message {
	h.t.Helper()
	for _, part := range h.parts {
		checkPart(h.t, part)
	}
	return h.Messages()
}

// Messages returns those of the last feed.
func (h *Harness) Messages() []bus.Message { return slices.Clone(h.messages) }

// Types lists the types of messages.
func Types(messages []bus.Message) []string {
	types := make([]string, len(messages))
	for i, m := range messages {
		types[i] = m.Type
	}
	return types
}
