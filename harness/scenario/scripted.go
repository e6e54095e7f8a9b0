package scenario

import (
	"errors"
	"slices"

	"github.com/piwwbench/piwwbench/harness/listener"
)

// These are the parts that a scenario can script in place of real ones.

var scriptedVerifiers = map[string]listener.VerifierFunc{
	"accept": func([]int16) (bool, error) { return true, nil },
	"reject": func([]int16) (bool, error) { return false, nil },
	"error":  func([]int16) (bool, error) { return false, errors.New("as scripted") },
	"panic":  func([]int16) (bool, error) { panic("as scripted") },
}

// A scriptedWord is heard at its times, if the loop is listening for it then and is not muted.
type scriptedWord struct {
	chunk *span // the latest
	// muted reports whether the loop is given silence in place of its microphone.
	muted func() bool
	at    []seconds
	found bool
}

func (w *scriptedWord) Update(samples []int16) {
	fed := span{w.chunk.end - int64(len(samples)), w.chunk.end}
	w.found = w.found || !w.muted() && slices.ContainsFunc(w.at, fed.holds)
}

func (w *scriptedWord) Found() bool {
	defer w.Reset()
	return w.found
}

func (w *scriptedWord) Reset() { w.found = false }

// A scriptedSTT gives its texts in turn, and the last from then on.
type scriptedSTT struct{ texts []string }

func (s *scriptedSTT) Transcribe([]int16, string) ([]listener.Hypothesis, error) {
	text := s.texts[0]
	if len(s.texts) > 1 {
		s.texts = s.texts[1:]
	}
	return []listener.Hypothesis{{Text: text, Confidence: 1}}, nil
}
