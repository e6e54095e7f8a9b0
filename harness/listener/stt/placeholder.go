package stt

import (
	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
)

// Placeholder serves where it matters that something was said, and not what. It
// needs nothing installed, and gives "(speech)" for a third of a second of
// speech or more, and otherwise an empty text.
type Placeholder struct{}

// Transcribe implements listener.STT.
func (Placeholder) Transcribe(samples []int16, _ string) ([]listener.Hypothesis, error) {
	h := listener.Hypothesis{Confidence: 1}
	if len(listener.ExtractSpeech(&vad.Adaptive{}, samples)) >= audio.SampleRate/3 {
		h.Text = "(speech)"
	}
	return []listener.Hypothesis{h}, nil
}
