package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/listenertest"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
	"github.com/piwwbench/piwwbench/metrics"
)

// A rig is the parts of one run.
type rig struct {
	*ports
	// install has the listener. It is nil for a port.
	install  *python.Install
	scenario *script
	kind     string
	keyword  string
	// engine hears the wake word. It is nil when that is scripted.
	engine  *worker.Engine
	samples []int16

	result *metrics.ScenarioResult
	loop   listener.Listener
	// settings are those that the loop ran with.
	settings listener.Config
	// borrowed, if not nil, are settings to run with in place of the scenario's.
	borrowed *listener.Config
	// chunk is the latest that the loop has read.
	chunk   span
	running []*wakeword.Engine
	// verifierErr is the first failure of a real verifier.
	verifierErr error
	// moments has one for each chunk, from before the loop handled it, and one for the end.
	moments []moment
}

// A span is the samples from start up to end.
type span struct{ start, end int64 }

func (s span) holds(t seconds) bool {
	at := audio.Samples(t.duration())
	return s.start <= at && at < s.end
}

func (r *rig) now() float64 { return audio.Seconds(r.chunk.end) }

func (r *rig) play(ctx context.Context, result *metrics.ScenarioResult) error {
	r.result = result
	defer func() {
		for _, e := range r.running {
			e.Close()
		}
	}()
	ownSTT := slices.Contains(r.opts.own(r.scenario), python.OwnSTT)
	if err := r.scenario.needsWords(r.kind); err != nil && !r.opts.Observe && !ownSTT {
		return err
	}
	parts, err := r.parts(ctx)
	if err != nil {
		return err
	}
	config, err := r.config()
	if err != nil {
		return err
	}
	var (
		b         bus.Local
		injectErr error
	)
	c := r.scenario.capture(&b, r.now)
	injections := r.scenario.injections()
	parts.Microphone = &listener.SourceMicrophone{Source: audio.FromSamples(r.samples), Length: config.ChunkLength(r.kind), OnRead: func(end int64) {
		r.chunk = span{r.chunk.end, end}
		for _, in := range injections {
			if r.chunk.holds(in.At) {
				injectErr = errors.Join(injectErr, c.Inject(in.Message))
			}
		}
		r.observe(r.loop)
	}}
	if r.loop, err = r.newListener(config, parts, &b); err != nil {
		return err
	}
	defer r.loop.Close()
	runErr := r.loop.Run(ctx)
	r.observe(r.loop)
	fault, turnErr := r.scenario.converse(ctx, c, true)
	if fault != "" {
		result.Reasons = append(result.Reasons, fault+"; in this process only the listener answers, and skills need --bus")
	}
	result.Messages, err = finish(ctx, &b, c)
	if installed, ok := r.loop.(*python.Listener); ok {
		runErr = cmp.Or(runErr, installed.Err())
	}
	return errors.Join(injectErr, runErr, cmp.Or(err, turnErr), r.partsErr())
}

func (r *rig) newListener(config listener.Config, parts listener.Parts, b bus.Bus) (listener.Listener, error) {
	r.settings = config
	switch {
	case r.install != nil:
		return r.newInstalled(config, parts, b)
	case r.opts.NewListener != nil:
		return r.opts.NewListener(r.kind, config, parts, b)
	}
	return listener.New(r.kind, config, parts, b)
}

func (r *rig) muted() bool {
	loop, ok := r.loop.(interface{ Muted() bool })
	return ok && loop.Muted()
}

// needsWords refuses to judge words that nothing transcribes: they would always be absent.
func (s *script) needsWords(kind string) error {
	fixed := slices.ContainsFunc(s.Hotwords, func(h hotword) bool { return h.Utterance != "" })
	if s.hasWords() || fixed {
		return nil
	}
	for _, e := range s.expected(kind) {
		for _, m := range e.matchers() {
			if m.Says != "" && m.Says != "(speech)" {
				return fmt.Errorf(`says: %s needs words, and with no STT every utterance is "(speech)": add "stt: pocketsphinx", or transcripts`, m.Says)
			}
		}
	}
	return nil
}

// hasWords reports whether utterances come with their words, and not only from stt.Placeholder.
func (s *script) hasWords() bool { return s.STT != "" || len(s.Transcripts) > 0 || len(s.Turns) > 0 }

func (s *script) injections() []injection {
	return slices.SortedStableFunc(slices.Values(s.Inject), func(a, b injection) int { return cmp.Compare(a.At, b.At) })
}

// partsErr reports a real part that broke, which the loop has taken for silence or passed over.
func (r *rig) partsErr() error {
	err := r.verifierErr
	for _, e := range r.running {
		err = errors.Join(err, e.Err())
	}
	if r.sphinx != nil && r.sphinx.Err() != nil {
		err = errors.Join(err, r.sphinx.Err())
		r.closeSTT()
	}
	return err
}

func (r *rig) config() (listener.Config, error) {
	s := r.scenario
	if r.borrowed != nil {
		return *r.borrowed, nil
	}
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

func (r *rig) parts(ctx context.Context) (p listener.Parts, err error) {
	s := r.scenario
	module, wake, err := r.start(ctx, r.engine, s.WakeAt)
	if err != nil {
		return p, err
	}
	p = wakeword.Parts(r.keyword, module, wake)
	if s.VAD == "mock" {
		p.VAD = &listenertest.VAD{}
	}
	if len(s.Transcripts) > 0 {
		p.STT = &scriptedSTT{s.Transcripts}
	} else if s.STT != "" {
		if r.sphinx == nil {
			if r.sphinx, err = stt.NewPocketSphinx(ctx); err != nil {
				return p, err
			}
		}
		p.STT = r.sphinx
	}
	p.STT = measuredSTT{p.STT, r}
	for _, h := range s.Hotwords {
		word, err := r.hotword(ctx, h)
		if err != nil {
			return p, err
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

// hotword sets up one of the scenario's words beside the wake word.
func (r *rig) hotword(ctx context.Context, h hotword) (word listener.Hotword, err error) {
	var engine *worker.Engine
	if h.Engine != "" {
		if engine, err = r.prepare(ctx, h.Name, h.Engine); err != nil {
			return word, err
		}
	}
	word = listener.Hotword{Name: h.Name, Role: h.Role, Utterance: h.Utterance}
	word.Module, word.Engine, err = r.start(ctx, engine, h.At)
	return word, err
}

// start starts a word's engine. When that is nil, the word is scripted to be heard at the given times.
func (r *rig) start(ctx context.Context, engine *worker.Engine, at []seconds) (module string, _ listener.WakeWordEngine, _ error) {
	if engine == nil {
		return "scripted", &scriptedWord{chunk: &r.chunk, muted: r.muted, at: at}, nil
	}
	setting, _ := engine.Setting() // Choose has refused several
	running, err := wakeword.Start(ctx, engine, setting)
	if err != nil {
		return "", nil, err
	}
	r.running = append(r.running, running)
	return engine.Spec.Name, running, nil
}

// verifier notes what it does, because a rejection looks like a miss and a failure like acceptance.
func (r *rig) verifier(ctx context.Context, name string) (listener.Verifier, error) {
	var v listener.Verifier = scriptedVerifiers[name]
	scripted := scriptedVerifiers[name] != nil
	if !scripted {
		e, err := r.prepare(ctx, r.keyword, name)
		if err != nil {
			return nil, err
		}
		v = wakeword.NewVerifier(ctx, e)
	}
	return listener.VerifierFunc(func(samples []int16) (accept bool, err error) {
		err = errors.New("it panicked")
		defer func() {
			switch {
			case err != nil && !scripted:
				r.verifierErr = cmp.Or(r.verifierErr, fmt.Errorf("the verifier %w", err))
			case err != nil:
				r.result.Notes = append(r.result.Notes, fmt.Sprintf("at %.2f s the verifier %s failed, and was passed over: %v", r.now(), name, err))
			case !accept:
				r.result.Notes = append(r.result.Notes, fmt.Sprintf("at %.2f s the verifier %s rejected the wake word", r.now(), name))
			}
		}()
		return v.Verify(samples)
	}), nil
}
