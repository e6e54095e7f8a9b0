package options

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
	"github.com/piwwbench/piwwbench/harness/watch/voice"
)

// Listener is a whole listener loop on a watch's audio.
type Listener struct {
	Kind        string   `yaml:"kind" shorthand:"true"`
	Engine      string   `yaml:"engine"`
	Verifiers   []string `yaml:"verifiers"`
	STT         string   `yaml:"stt"`
	MycroftConf string   `yaml:"mycroft_conf"`
	Bus         string   `yaml:"bus"`
}

// Declare implements [Section].
func (l *Listener) Declare() []Option {
	return []Option{
		{Value: &l.Kind, Flag: "listener", Help: "run one engine in a whole listener of this `KIND`, and show its messages: dinkum, simple or classic"},
		{Value: &l.Verifiers, Flag: "verifier", Help: "with --listener: an engine `SPEC` that must confirm the wake word (repeatable)"},
		{Value: &l.Engine, Help: "the engine `SPEC` that hears the wake word"},
		{Value: &l.STT, Flag: "stt", Help: "with --listener: transcribe with `NAME`: pocketsphinx, or none (the default) to note only that something was said"},
		mycroftConf(&l.MycroftConf),
		{Value: &l.Bus, Flag: "bus", Help: "with --listener: speak and take requests on the bus at `URL`"},
	}
}

// Options prepares the listener's engines. It leaves Source for the caller.
func (l Listener) Options(ctx context.Context, w Watch, log *slog.Logger) (opts voice.Options, err error) {
	fillDefaults(w.Declare())
	opts = voice.Options{
		Kind:       cmp.Or(l.Kind, listener.KindDinkum),
		Transcribe: l.STT == "pocketsphinx", Bus: l.Bus, Lossless: w.Unpaced, Log: log, Config: listener.DefaultConfig(),
	}
	if err := l.check(opts.Kind); err != nil {
		return opts, err
	}
	w.MycroftConf = cmp.Or(l.MycroftConf, w.MycroftConf)
	if w.MycroftConf != "" {
		if err := opts.Config.ReadMycroftConf(w.MycroftConf); err != nil {
			return opts, err
		}
		listener.WarnOfUnused(log, w.MycroftConf)
	}
	if err := l.chooseEngine(ctx, w, &opts); err != nil {
		return opts, err
	}
	verifiers, err := Specs(l.Verifiers)
	if err != nil {
		return opts, err
	}
	for _, spec := range verifiers {
		// A verifier is no part of the deployed software.
		e, err := oneEngine(ctx, []engines.Spec{spec}, opts.Keyword, worker.Options{Timeout: w.EngineTimeout})
		if err != nil {
			return opts, err
		}
		opts.Verifiers = append(opts.Verifiers, e)
	}
	return opts, nil
}

// chooseEngine sets the keyword and the engine that hears it.
func (l Listener) chooseEngine(ctx context.Context, w Watch, opts *voice.Options) (err error) {
	var specs []engines.Spec
	if l.Engine != "" {
		if specs, err = Specs([]string{l.Engine}); err != nil {
			return err
		}
	}
	c, err := w.choose(specs, true, opts.Log)
	if err != nil {
		return err
	}
	if len(c.Specs) > 1 {
		opts.Log.Warn("a listener takes one model, so only the first of the device's listens", "engine", c.Specs[0].Label)
		c.Specs = c.Specs[:1]
	}
	opts.Keyword = engines.NormalKeyword(c.Keyword)
	opts.Engine, err = oneEngine(ctx, c.Specs, opts.Keyword, worker.Options{Timeout: w.EngineTimeout, Deploy: c.Target})
	return err
}

func (l Listener) check(kind string) error {
	if err := listener.CheckKind(kind); err != nil {
		return err
	}
	switch {
	case l.STT != "" && l.STT != "none" && l.STT != "pocketsphinx":
		return fmt.Errorf("unknown STT %q: use pocketsphinx or none", l.STT)
	case len(l.Verifiers) > 0 && kind != listener.KindDinkum:
		return fmt.Errorf("only dinkum has verifiers: choose it in place of %s, or leave them out", kind)
	case l.Bus != "":
		return bus.CheckURL(l.Bus)
	}
	return nil
}

// oneEngine takes one spec, or none for the first installed engine.
func oneEngine(ctx context.Context, specs []engines.Spec, keyword string, opts worker.Options) (*worker.Engine, error) {
	choice, err := wakeword.Choose(ctx, specs, keyword, opts)
	if err != nil {
		return nil, err
	}
	if len(specs) > 0 && len(choice.Ready) > 1 {
		return nil, fmt.Errorf("%s: in a listener, each knob takes one value", specs[0].Name)
	}
	return wakeword.First(choice)
}
