package listenertest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/listener"
)

// HotwordEngine fires once it has been fed TriggerAfter chunks, whatever they
// hold, and then on every chunk until it is reset.
type HotwordEngine struct {
	// KeyPhrase is "hey_mycroft" when empty, and TriggerAfter is 1 when zero.
	KeyPhrase    string
	TriggerAfter int
	// Updates counts the chunks since the last reset.
	Updates int
	found   bool
}

// Name is the key phrase in lower case, with underscores for spaces.
func (e *HotwordEngine) Name() string {
	return strings.ReplaceAll(strings.ToLower(cmp.Or(e.KeyPhrase, "hey_mycroft")), " ", "_")
}

// Update implements listener.WakeWordEngine.
func (e *HotwordEngine) Update([]int16) {
	e.Updates++
	e.found = e.found || e.Updates >= e.TriggerAfter
}

// Found implements listener.WakeWordEngine.
func (e *HotwordEngine) Found() bool {
	found := e.found
	e.found = false
	return found
}

// Reset implements listener.WakeWordEngine.
func (e *HotwordEngine) Reset() { e.Updates, e.found = 0, false }

// VAD calls a chunk silent when it is all zeros.
type VAD struct {
	// Calls counts the chunks since the last reset.
	Calls int
}

// Silent implements listener.VAD.
func (v *VAD) Silent(chunk []int16) bool {
	v.Calls++
	return !slices.ContainsFunc(chunk, func(s int16) bool { return s != 0 })
}

// Reset implements listener.VAD.
func (v *VAD) Reset() { v.Calls = 0 }

// StreamingSTT always gives one hypothesis, even an empty one.
type StreamingSTT struct {
	Transcript string
	// Confidence is 1 when zero.
	Confidence float64
	// Chunks counts the chunks since the stream started.
	Chunks int
}

// StartStream implements listener.StreamingSTT.
func (s *StreamingSTT) StartStream() { s.Chunks = 0 }

// Stream implements listener.StreamingSTT.
func (s *StreamingSTT) Stream([]int16) { s.Chunks++ }

// Transcribe implements listener.STT.
func (s *StreamingSTT) Transcribe([]int16, string) ([]listener.Hypothesis, error) {
	return []listener.Hypothesis{{Text: s.Transcript, Confidence: cmp.Or(s.Confidence, 1)}}, nil
}

// Verifiers for tests.
var (
	Accept listener.Verifier = listener.VerifierFunc(func([]int16) (bool, error) { return true, nil })
	Reject listener.Verifier = listener.VerifierFunc(func([]int16) (bool, error) { return false, nil })
	Fail   listener.Verifier = listener.VerifierFunc(func([]int16) (bool, error) { return false, errors.New("this verifier always fails") })
)

const (
	defaultChunkLength = 1024
	// DefaultTail is the silence that a FileMicrophone adds: 25 chunks.
	DefaultTail = 1600 * time.Millisecond
)

// A FileMicrophone delivers audio unpaced, in chunks of 1024 samples or of its harness's length, and then a silent tail.
type FileMicrophone struct {
	// Tail may be changed before the first read.
	Tail time.Duration
	// OnExhausted is called on each read after the tail. That read has no audio
	// if it returns true; otherwise, and when it is nil, the microphone ends.
	OnExhausted func() (goOn bool)

	rest   []int16
	sent   int64 // of the tail
	length int
}

// NewMicrophone returns a microphone that plays samples.
func NewMicrophone(samples []int16) *FileMicrophone {
	return &FileMicrophone{Tail: DefaultTail, rest: samples}
}

// OpenMicrophone returns a microphone that plays an audio file.
func OpenMicrophone(path string) (*FileMicrophone, error) {
	dec, err := audio.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer dec.Close()
	return decoded(dec)
}

// BytesMicrophone returns a microphone that plays the bytes of a WAV file, or raw little-endian PCM.
func BytesMicrophone(b []byte) (*FileMicrophone, error) {
	if !bytes.HasPrefix(b, []byte("RIFF")) {
		samples := make([]int16, len(b)/2)
		copy(pcm.Bytes(samples), b)
		return NewMicrophone(samples), nil
	}
	dec, err := decode.New(bytes.NewReader(b))
	if err != nil {
		return nil, err
	}
	return decoded(dec)
}

func decoded(src audio.Source) (*FileMicrophone, error) {
	const hour = 3600 * audio.SampleRate
	samples, err := audio.Append(nil, src, hour+1)
	if len(samples) > hour {
		err = errors.New("a mock microphone holds at most an hour")
	}
	return NewMicrophone(samples), err
}

// ChunkLength implements listener.Microphone.
func (m *FileMicrophone) ChunkLength() int { return cmp.Or(m.length, defaultChunkLength) }

// ReadChunk implements listener.Microphone.
func (m *FileMicrophone) ReadChunk() ([]int16, error) {
	switch {
	case len(m.rest) > 0:
		chunk := m.rest[:min(len(m.rest), m.ChunkLength())]
		m.rest = m.rest[len(chunk):]
		return chunk, nil
	case m.sent < audio.Samples(m.Tail):
		m.sent += int64(m.ChunkLength())
		return make([]int16, m.ChunkLength()), nil
	case m.OnExhausted != nil && m.OnExhausted():
		return nil, nil
	}
	return nil, io.EOF
}
