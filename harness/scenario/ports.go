package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/wakeword"
	"github.com/piwwbench/piwwbench/internal/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

// ports runs scenarios on the loops in this process.
type ports struct {
	opts    Options
	choices map[string]worker.Choice // by keyword and specs
	sphinx  *stt.PocketSphinx
}

func (p *ports) close() {
	if p.sphinx != nil {
		p.sphinx.Close()
		p.sphinx = nil
	}
}

func (p *ports) keyword(s *Scenario) string {
	return engines.NormalKeyword(cmp.Or(s.Keyword, p.opts.Keyword, sample.Keyword))
}

func (p *ports) choose(ctx context.Context, keyword string, specs []engines.Spec) (choice worker.Choice, err error) {
	key := fmt.Sprint(keyword, specs)
	if choice, ok := p.choices[key]; ok {
		return choice, nil
	}
	if choice, err = wakeword.Choose(ctx, specs, keyword, p.opts.Worker); err == nil {
		if p.choices == nil {
			p.choices = map[string]worker.Choice{}
		}
		p.choices[key] = choice
	}
	return choice, err
}

// specsOf parses texts that the scenario's check has passed.
func specsOf(texts ...string) (specs []engines.Spec) {
	for _, text := range texts {
		spec, _ := engines.ParseSpec(text)
		specs = append(specs, spec)
	}
	return specs
}

func (p *ports) variants(ctx context.Context, s *Scenario, kind string, samples []int16) (variants []variant, err error) {
	with := func(label string, e *worker.Engine) {
		variants = append(variants, variant{label, func(r *metrics.ScenarioResult) error {
			return (&rig{ports: p, scenario: s, result: r}).play(ctx, kind, e, samples)
		}})
	}
	if s.WakeAt != nil || len(samples) == 0 {
		with("", nil)
		return variants, nil
	}
	specs := p.opts.Engines
	if len(s.Engines) > 0 {
		specs = specsOf(s.Engines...)
	}
	choice, err := p.choose(ctx, p.keyword(s), specs)
	for _, e := range choice.Ready {
		with(e.Label, e)
	}
	for _, failed := range choice.Failed {
		variants = append(variants, variant{failed.Label, func(*metrics.ScenarioResult) error { return failed.Err }})
	}
	return variants, err
}

// A rig is the parts of one run.
type rig struct {
	*ports
	scenario *Scenario
	result   *metrics.ScenarioResult
	// The latest chunk holds the samples from start up to end.
	start, end int64
	engines    []*wakeword.Engine
}

// due reports whether a time lies in the latest chunk.
func (r *rig) due(t seconds) bool {
	at := audio.Samples(t.duration())
	return r.start <= at && at < r.end
}

func (r *rig) play(ctx context.Context, kind string, engine *worker.Engine, samples []int16) error {
	defer func() {
		for _, e := range r.engines {
			e.Close()
		}
	}()
	s := r.scenario
	parts, err := r.parts(ctx, engine)
	if err != nil {
		return err
	}
	config, err := r.config()
	if err != nil {
		return err
	}
	var b bus.Local
	c := newCapture(s, &b, func() float64 { return audio.Seconds(r.end) })
	parts.Microphone = &listener.SourceMicrophone{Source: audio.FromSamples(samples), Length: listener.ChunkLength(kind), OnRead: func(end int64) {
		r.start, r.end = r.end, end
		for _, in := range s.injections() {
			if r.due(in.At) {
				err = errors.Join(err, c.inject(in.Message))
			}
		}
	}}
	newListener := r.opts.NewListener
	if newListener == nil {
		newListener = listener.New
	}
	l, err := newListener(kind, config, parts, &b)
	if err != nil {
		return err
	}
	defer l.Close()
	runErr := l.Run(ctx)
	fault, turnErr := c.converse(ctx, false)
	if fault != "" {
		r.result.Reasons = append(r.result.Reasons, fault+"; in this process only the listener answers, and skills need --bus")
	}
	if !l.Idle() {
		r.result.Notes = append(r.result.Notes, fmt.Sprintf("the audio ended at %.2f s, with the listener in the state %s", audio.Seconds(r.end), l.State()))
	}
	var captureErr error
	r.result.Messages, captureErr = c.finish(ctx)
	return errors.Join(err, runErr, turnErr, captureErr, r.partsErr())
}

func (s *Scenario) injections() []injection {
	return slices.SortedStableFunc(slices.Values(s.Inject), func(a, b injection) int { return cmp.Compare(a.At, b.At) })
}

// partsErr reports a real part that broke, which the loop has taken for silence.
func (r *rig) partsErr() (err error) {
	for _, e := range r.engines {
		err = errors.Join(err, e.Err())
	}
	if r.sphinx != nil && r.sphinx.Err() != nil {
		err = errors.Join(err, r.sphinx.Err())
		r.close()
	}
	return err
}

func (r *rig) config() (listener.Config, error) {
	s := r.scenario
	if s.MycroftConf != "" || r.opts.MycroftConf == "" {
		return s.config, nil
	}
	config := listener.DefaultConfig()
	err := config.ReadMycroftConf(r.opts.MycroftConf)
	for key, value := range s.Config {
		err = errors.Join(err, config.Set(key, value))
	}
	return config, err
}

func (r *rig) parts(ctx context.Context, engine *worker.Engine) (p listener.Parts, err error) {
	s := r.scenario
	if p.VAD = (&vad.Adaptive{}); s.VAD == "mock" {
		p.VAD = zerosVAD{}
	}
	if p.STT = (&scriptedSTT{s.Transcripts}); s.STT != "" {
		if r.sphinx == nil {
			if r.sphinx, err = stt.NewPocketSphinx(ctx); err != nil {
				return p, err
			}
		}
		p.STT = r.sphinx
	} else if len(s.Transcripts) == 0 {
		p.STT = stt.Placeholder{}
	}
	wake := hotword{Name: strings.ReplaceAll(r.keyword(s), " ", "_"), Role: listener.RoleListen, At: s.WakeAt}
	for i, h := range append([]hotword{wake}, s.Hotwords...) {
		if i > 0 {
			if engine, err = r.prepare(ctx, h.Name, h.Engine); err != nil {
				return p, err
			}
		}
		word := listener.Hotword{Name: h.Name, Role: h.Role, Utterance: h.Utterance, Module: "scripted", Engine: &scriptedWord{rig: r, at: h.At}}
		if engine != nil {
			setting, _ := engine.Setting() // Choose has refused several
			running, err := wakeword.Start(ctx, engine, setting)
			if err != nil {
				return p, err
			}
			word.Module, word.Engine, r.engines = engine.Spec.Name, running, append(r.engines, running)
		}
		p.Hotwords = append(p.Hotwords, word)
	}
	for _, name := range s.Verifiers {
		v, err := r.verifier(ctx, name)
		if err != nil {
			return p, err
		}
		p.Verifiers = append(p.Verifiers, v)
	}
	return p, nil
}

// prepare returns nil for an empty spec.
func (r *rig) prepare(ctx context.Context, keyword, spec string) (*worker.Engine, error) {
	if spec == "" {
		return nil, nil
	}
	choice, err := r.choose(ctx, keyword, specsOf(spec))
	if err != nil {
		return nil, err
	}
	return wakeword.First(choice)
}

// verifier notes what it does, because a rejection looks like a miss and a failure like acceptance.
func (r *rig) verifier(ctx context.Context, name string) (listener.Verifier, error) {
	var v listener.Verifier = scriptedVerifiers[name]
	if scriptedVerifiers[name] == nil {
		e, err := r.prepare(ctx, r.keyword(r.scenario), name)
		if err != nil {
			return nil, err
		}
		setting, _ := e.Setting()
		v = wakeword.Verifier(ctx, e, setting)
	}
	return listener.VerifierFunc(func(samples []int16) (accept bool, err error) {
		err = errors.New("it panicked")
		defer func() {
			if at := audio.Seconds(r.end); err != nil {
				r.result.Notes = append(r.result.Notes, fmt.Sprintf("at %.2f s the verifier %s failed, and was passed over: %v", at, name, err))
			} else if !accept {
				r.result.Notes = append(r.result.Notes, fmt.Sprintf("at %.2f s the verifier %s rejected the wake word", at, name))
			}
		}()
		return v.Verify(samples)
	}), nil
}
