// Package stt holds speech recognisers for a listener.
//
// [PocketSphinx] gives words, and needs its Debian packages and a program that
// calls worker.Main. [Placeholder] needs nothing, and only tells that something was said.
package stt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/sphinx"
)

const (
	role = "stt"
	// patience allows for a Pi, which decodes several times slower than real time.
	patience = 2 * time.Minute
)

func init() { child.Register(role, serve) }

type reply struct{ Text, Failure string }

// PocketSphinx transcribes US English with Debian's language model, in a process
// of its own. It is good enough to tell one command from another. It must be closed.
type PocketSphinx struct {
	process *child.Process
	// A listener may transcribe from a bus's goroutine while its own checks Err.
	mu  sync.Mutex
	err error
}

// NewPocketSphinx loads the models, which take about 100 MB.
func NewPocketSphinx(ctx context.Context) (*PocketSphinx, error) {
	process, err := child.Start(ctx, role)
	if err != nil {
		return nil, err
	}
	p := &PocketSphinx{process: process}
	p.receive(patience)
	if p.err != nil {
		p.Close()
		return nil, p.err
	}
	return p, nil
}

func (p *PocketSphinx) receive(timeout time.Duration) string {
	var r reply
	if err := p.process.Receive(&r, timeout); err != nil {
		p.err = fmt.Errorf("PocketSphinx STT: %w", err)
	} else if r.Failure != "" {
		p.err = errors.New("PocketSphinx STT: " + r.Failure)
	}
	return r.Text
}

// Transcribe implements listener.STT. It gives one hypothesis, which is empty
// when there were no words, and has no real confidence to report.
func (p *PocketSphinx) Transcribe(samples []int16, _ string) ([]listener.Hypothesis, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var text string
	// On digital silence the decoder's normalisation makes up words.
	if p.err == nil && pcm.Energy(samples) > 0 {
		if p.err = p.process.Send(pcm.Bytes(samples), patience); p.err == nil {
			text = p.receive(patience + 10*time.Second*time.Duration(len(samples)/audio.SampleRate))
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return []listener.Hypothesis{{Text: text, Confidence: 1}}, nil
}

// Err is the failure that stopped it. A listener takes that for speech that was
// not understood, so whoever draws conclusions from a run must check it.
func (p *PocketSphinx) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// Close ends the process.
func (p *PocketSphinx) Close() { p.process.Stop() }

func serve(parent *child.Parent) error {
	files := sphinx.Find(disk.Home())
	lib, err := files.Load()
	if err == nil {
		_, err = os.Stat(files.LanguageModel)
	}
	if err != nil {
		return parent.Encode(reply{Failure: fmt.Sprintf("%v; %s", err, files.Hint)})
	}
	decoder, err := lib.Start(files.Model, files.Dictionary, "-lm", files.LanguageModel, 1)
	for text := ""; err == nil; {
		var request []byte
		if parent.Encode(reply{Text: text}) != nil || parent.Decode(&request) != nil {
			return nil //nolint:nilerr // closing the pipes is how the parent says stop
		}
		text, err = decoder.Transcribe(pcm.Samples(request))
	}
	return parent.Encode(reply{Failure: err.Error()})
}

// Placeholder serves where it matters that something was said, and not what. It
// needs nothing installed, and gives "(speech)" for a third of a second of
// speech or more, and otherwise an empty text.
type Placeholder struct{}

// Transcribe implements listener.STT.
func (Placeholder) Transcribe(samples []int16, _ string) ([]listener.Hypothesis, error) {
	h := listener.Hypothesis{Confidence: 1}
	const frame = 480
	var detector vad.Adaptive
	var voiced int
	for chunk := range slices.Chunk(samples, frame) {
		if !detector.Silent(chunk) {
			voiced += len(chunk)
		}
	}
	if voiced >= audio.SampleRate/3 {
		h.Text = "(speech)"
	}
	return []listener.Hypothesis{h}, nil
}
