// Package listener holds listener loops: ports of OpenVoiceOS's three, and any that you [Register].
//
// A loop reads chunks from a [Microphone], consults its other [Parts], and says
// what happens on a bus. The ports exist to predict upstream, so they keep its
// oddities, which docs/listeners.md lists. They run on audio time: a file goes
// as fast as the CPU allows, and always gives the same messages.
//
// Package python runs the real listeners on the same parts. Package listenertest has mocks, real wake-word engines and assertions, and
// packages vad and stt have the other real parts.
package listener

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
)

// A Listener handles bus messages from when it is made until it is closed.
type Listener interface {
	// Run reads the microphone until it ends, which is not an error. A command
	// that is under way then is left open.
	Run(ctx context.Context) error
	// State names what the loop is doing. The ports use upstream's names.
	State() string
	// Idle reports whether the loop is waiting for the wake word.
	Idle() bool
	// Seconds is the audio time: the end of the latest read. It may be called from a bus handler.
	Seconds() float64
	Close()
}

// IsIdle reports whether one of upstream's states is that of waiting for the wake word.
func IsIdle(state string) bool {
	return slices.Contains([]string{stateWakeWord, statePreWake, stateContinuous, stateWaiting}, state)
}

// Parts are what a loop is plugged into. Of the ports, only dinkum uses
// Verifiers and FallbackSTT, and classic has no VAD.
type Parts struct {
	Microphone  Microphone
	VAD         VAD
	Hotwords    []Hotword
	Verifiers   []Verifier
	STT         STT
	FallbackSTT STT
	// OnRecording, if not nil, gets what dinkum's recording mode would have saved.
	OnRecording func(name string, samples []int16)
}

// Check refuses parts that a loop cannot run on.
func (p Parts) Check(needVAD bool) error {
	if p.Microphone == nil || p.Microphone.ChunkLength() < 1 || p.STT == nil || needVAD && p.VAD == nil {
		return errors.New("a listener needs a microphone, an STT and, unless it is the classic one, a VAD")
	}
	for _, h := range p.Hotwords {
		if h.Engine == nil {
			return fmt.Errorf("the hotword %q has no engine", h.Name)
		}
	}
	return nil
}

// A Microphone delivers 16 kHz audio.
type Microphone interface {
	// ChunkLength is the usual number of samples in a chunk. Every read counts for that much time.
	ChunkLength() int
	// ReadChunk returns a chunk that the caller may keep, nil when there is no
	// audio just now, or io.EOF.
	ReadChunk() ([]int16, error)
}

// SourceMicrophone reads a source in chunks. The last may be short.
type SourceMicrophone struct {
	Source audio.Source
	Length int
	// OnRead, if not nil, gets the end of each chunk, in samples, before the listener gets the chunk.
	OnRead func(end int64)

	position int64
}

// ChunkLength implements [Microphone].
func (m *SourceMicrophone) ChunkLength() int { return m.Length }

// ReadChunk implements [Microphone].
func (m *SourceMicrophone) ReadChunk() ([]int16, error) {
	chunk, err := audio.Append(nil, m.Source, m.Length)
	if err == nil && len(chunk) == 0 {
		err = io.EOF
	}
	m.position += int64(len(chunk))
	if err == nil && m.OnRead != nil {
		m.OnRead(m.position)
	}
	return chunk, err
}

// A VAD tells speech from silence.
type VAD interface {
	Silent(chunk []int16) bool
	Reset()
}

// A Hypothesis is one reading of what was said.
type Hypothesis struct {
	Text       string
	Confidence float64
}

// An STT turns a command into text.
type STT interface {
	Transcribe(samples []int16, lang string) ([]Hypothesis, error)
}

// A StreamingSTT also gets the audio as it is recorded. Dinkum never trims silence for it.
type StreamingSTT interface {
	STT
	StartStream()
	Stream(chunk []int16)
}

// The classic listener tells these failures of an STT from the others.
var (
	// ErrOffline makes it send enclosure.notify.no_internet.
	ErrOffline = errors.New("no connection to the STT service")
	// ErrRequest makes it send nothing.
	ErrRequest = errors.New("the STT service refused the request")
)
