package listenertest

import (
	"slices"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
)

// The assertions test presence, never order or count. Each checks the list that
// it is given, or with none the last feed's, and returns that list.

func (h *Harness) assertPresence(lists [][]bus.Message, want bool, types ...string) []bus.Message {
	h.t.Helper()
	messages := slices.Concat(lists...)
	if len(lists) == 0 {
		messages = h.Messages()
	}
	for _, msgType := range types {
		if got := slices.Contains(Types(messages), msgType); want && !got {
			h.t.Fatalf("expected %s; captured %v%s", msgType, Types(messages), unfinished(msgType, messages))
		} else if got && !want {
			h.t.Fatalf("expected no %s; captured %v", msgType, Types(messages))
		}
	}
	return messages
}

// unfinished explains an utterance that is missing because the messages end within a recording.
func unfinished(missing string, messages []bus.Message) string {
	var open bool
	for _, m := range messages {
		open = m.Type == bus.RecordBegin || open && m.Type != bus.RecordEnd
	}
	if !open || missing != bus.Utterance {
		return ""
	}
	return ". The audio ended while the listener was still recording: put a command after the wake word, or lengthen the microphone's Tail"
}

// AssertRecordBeginEmitted fails the test unless a recording began.
func (h *Harness) AssertRecordBeginEmitted(messages ...[]bus.Message) []bus.Message {
	h.t.Helper()
	return h.assertPresence(messages, true, bus.RecordBegin)
}

// AssertWakeWordDetected fails the test unless the wake word was announced and a recording began.
func (h *Harness) AssertWakeWordDetected(messages ...[]bus.Message) []bus.Message {
	h.t.Helper()
	return h.assertPresence(messages, true, bus.WakeWord, bus.RecordBegin)
}

// AssertWakeWordSuppressed fails the test if either happened.
func (h *Harness) AssertWakeWordSuppressed(messages ...[]bus.Message) []bus.Message {
	h.t.Helper()
	return h.assertPresence(messages, false, bus.WakeWord, bus.RecordBegin)
}

// AssertUtteranceEmitted fails the test unless an utterance has exactly this text, or any text when it is "".
func (h *Harness) AssertUtteranceEmitted(text string, messages ...[]bus.Message) []bus.Message {
	h.t.Helper()
	checked := h.assertPresence(messages, true, bus.Utterance)
	var texts []string
	for _, m := range checked {
		if m.Type == bus.Utterance {
			texts = append(texts, m.Utterances()...)
		}
	}
	if len(texts) == 0 || text != "" && !slices.Contains(texts, text) {
		h.t.Fatalf("expected the utterance %q; captured %q", text, texts)
	}
	return checked
}

// Silence returns n chunks of 256 zeros.
func Silence(n int) [][]int16 { return slices.Repeat([][]int16{make([]int16, 256)}, n) }

// A VoiceLoopTest runs dinkum and asserts, in one call.
type VoiceLoopTest struct {
	Engines   Engines
	Verifiers []listener.Verifier
	VAD       listener.VAD
	STT       listener.STT
	// AudioFile goes through the whole loop. Without one, Chunks go through the
	// wake-word check: by default, Silence(5).
	AudioFile string
	Chunks    [][]int16
	// A recording is expected to begin, unless ExpectSuppressed is set.
	ExpectSuppressed bool
	ExpectUtterance  string
}

// Execute runs the test, and returns the messages.
func (v VoiceLoopTest) Execute(t T) []bus.Message {
	t.Helper()
	loop := NewVoiceLoop(t, Options{Engines: v.Engines, Verifiers: v.Verifiers, VAD: v.VAD, STT: v.STT})
	switch {
	case v.AudioFile != "":
		loop.FeedFile(v.AudioFile)
	case v.Chunks != nil:
		loop.FeedChunks(v.Chunks...)
	default:
		loop.FeedChunks(Silence(5)...)
	}
	if v.ExpectSuppressed {
		loop.AssertWakeWordSuppressed()
	} else {
		loop.AssertRecordBeginEmitted()
	}
	if v.ExpectUtterance != "" {
		loop.AssertUtteranceEmitted(v.ExpectUtterance)
	}
	return loop.Messages()
}
