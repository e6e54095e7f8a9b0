// Package wakeword plugs the engines of package engines into a listener. An [Engine] hears the
// wake word, a [Verifier] gives a second opinion on it, and [Parts] assembles the rest of the
// listener around the engine. The program must call worker.Main.
package wakeword

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Parts assembles a listener around its wake word's engine, which announcements call module.
// Benchmarks, scenarios and live listening all start from here, so that they test the same
// listener. The caller adds the microphone, and may add or replace other parts.
func Parts(keyword, module string, engine listener.WakeWordEngine) listener.Parts {
	word := listener.Hotword{Name: strings.ReplaceAll(keyword, " ", "_"), Role: listener.RoleListen, Module: module, Engine: engine}
	return listener.Parts{Hotwords: []listener.Hotword{word}, VAD: &vad.Adaptive{}, STT: stt.Placeholder{}}
}

// Choose is worker.Choose for a listener, where each engine has one setting.
// With no specs, the template baseline is chosen only when there is no real
// engine, and then at a strict setting, since it wakes on most speech at its usual one.
func Choose(ctx context.Context, specs []engines.Spec, keyword string, opts worker.Options) (worker.Choice, error) {
	choice, err := worker.Choose(ctx, specs, keyword, opts)
	if err != nil {
		return choice, err
	}
	for _, e := range choice.Ready {
		if _, err := e.Setting(); err != nil {
			return choice, err
		}
	}
	template := slices.IndexFunc(choice.Ready, func(e *worker.Engine) bool { return e.Spec.Name == "template" })
	switch {
	case template < 0 || len(specs) > 0:
	case len(choice.Ready) > 1:
		choice.Ready = slices.Delete(choice.Ready, template, template+1)
	default:
		choice.Ready[template].Spec.Settings = []float64{0.9}
	}
	return choice, nil
}

// First returns the first engine of a choice that can run, or why the first cannot.
func First(choice worker.Choice) (*worker.Engine, error) {
	if len(choice.Ready) == 0 {
		p := slices.Concat(choice.Failed, choice.Absent)[0]
		return nil, fmt.Errorf("%s: %w", p.Label, p.Err)
	}
	return choice.Ready[0], nil
}

// An Engine is a listener.WakeWordEngine that runs in a worker. It must be closed.
type Engine struct {
	label   string
	session *worker.Session
	words   *trigger.Debouncer
	memory  int
	found   bool
	cpu     time.Duration
	err     error
}

// Start opens an engine at a setting.
func Start(ctx context.Context, e *worker.Engine, setting float64) (*Engine, error) {
	session, err := e.Primed().Start(ctx, setting)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Label, err)
	}
	return &Engine{label: e.Label, session: session, memory: e.Info.Memory, words: trigger.SameWord.Start()}, nil
}

// Update implements listener.WakeWordEngine.
func (e *Engine) Update(chunk []int16) {
	for block := range slices.Chunk(chunk, audio.SampleRate) {
		if e.err != nil {
			return
		}
		out, err := e.session.Feed(block)
		e.cpu += out.CPU
		if err != nil {
			e.err = fmt.Errorf("%s: %w", e.label, err)
		}
		for _, step := range out.Steps {
			if e.words.Detect(step.End) {
				e.found = true
			}
		}
	}
}

// Found implements listener.WakeWordEngine.
func (e *Engine) Found() bool {
	found := e.found
	if found {
		// OpenVoiceOS's plug-in resets such an engine. The word would otherwise still be there after the command, and be heard again.
		cpu := e.cpu
		e.Update(make([]int16, e.memory))
		e.cpu = cpu
	}
	e.found = false
	return found
}

// Reset forgets a hit. The engine keeps its memory of the audio.
func (e *Engine) Reset() { e.found = false }

// Err says why the engine stopped hearing. A listener takes that for silence,
// so whoever draws conclusions from a run must check it.
func (e *Engine) Err() error { return e.err }

// CPU is the time spent inside the engine.
func (e *Engine) CPU() time.Duration { return e.cpu }

// Close ends the worker.
func (e *Engine) Close() { e.session.Close() }

// A Verifier accepts a wake word when a fresh engine fires on its audio, with a second of silence on both sides.
type Verifier struct {
	ctx    context.Context
	engine *worker.Engine
	err    error
}

// NewVerifier takes an engine that has one setting, as those from [Choose] have.
func NewVerifier(ctx context.Context, e *worker.Engine) *Verifier {
	return &Verifier{ctx: ctx, engine: e}
}

// Verify implements listener.Verifier.
func (v *Verifier) Verify(samples []int16) (bool, error) {
	setting, _ := v.engine.Setting()
	out, err := v.engine.Run(v.ctx, setting, audio.Concat(audio.Silence(time.Second), audio.FromSamples(samples), audio.Silence(time.Second)))
	if err != nil {
		err = fmt.Errorf("%s: %w", v.engine.Label, err)
		v.err = cmp.Or(v.err, err)
		return false, err
	}
	return len(out.Steps) > 0, nil
}

// Err is the first failure. A listener passes over a verifier that fails, so whoever draws conclusions from a run must check it.
func (v *Verifier) Err() error { return v.err }
