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
		Kind: cmp.Or(l.Kind, listener.KindDinkum), Keyword: engines.NormalKeyword(w.Keyword),
		Transcribe: l.STT == "pocketsphinx", Bus: l.Bus, Lossless: w.Unpaced, Log: log, Config: listener.DefaultConfig(),
	}
	if err := l.check(opts.Kind); err != nil {
		return opts, err
	}
	if l.MycroftConf != "" {
		if err := opts.Config.ReadMycroftConf(l.MycroftConf); err != nil {
			return opts, err
		}
	}
	for i, text := range append([]string{l.Engine}, l.Verifiers...) {
		workers := worker.Options{Timeout: w.EngineTimeout}
		if i == 0 {
			workers.Deploy = w.Deploy // a verifier is no part of the deployed software
		}
		e, err := oneEngine(ctx, text, opts.Keyword, workers)
		if err != nil {
			return opts, err
		}
		if i == 0 {
			opts.Engine = e
		} else {
			opts.Verifiers = append(opts.Verifiers, e)
		}
	}
	return opts, nil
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

// oneEngine takes the first installed engine for an empty spec.
func oneEngine(ctx context.Context, text, keyword string, opts worker.Options) (e *worker.Engine, err error) {
	var specs []engines.Spec
	if text != "" {
		if specs, err = Specs([]string{text}); err != nil {
			return nil, err
		}
	}
	choice, err := wakeword.Choose(ctx, specs, keyword, opts)
	if err != nil {
		return nil, err
	}
	if text != "" && len(choice.Ready) > 1 {
		return nil, fmt.Errorf("%s: in a listener, each knob takes one value", specs[0].Name)
	}
	return wakeword.First(choice)
}
