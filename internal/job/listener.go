package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/internal/mic"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/voice"
	"github.com/piwwbench/piwwbench/internal/wakeword"
	"github.com/piwwbench/piwwbench/internal/worker"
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

// Options prepares the listener's engines. It leaves Source for the caller.
func (l Listener) Options(ctx context.Context, w Watch, log *slog.Logger) (opts voice.Options, err error) {
	opts = voice.Options{
		Kind: cmp.Or(l.Kind, listener.KindDinkum), Keyword: engines.NormalKeyword(cmp.Or(w.Keyword, sample.Keyword)),
		Transcribe: l.STT == "pocketsphinx", Bus: l.Bus, Lossless: w.Unpaced, Log: log, Config: listener.DefaultConfig(),
	}
	switch err = listener.CheckKind(opts.Kind); {
	case err != nil:
	case !opts.Transcribe && l.STT != "" && l.STT != "none":
		err = fmt.Errorf("unknown STT %q: use pocketsphinx or none", l.STT)
	case len(l.Verifiers) > 0 && opts.Kind != listener.KindDinkum:
		err = errors.New("only dinkum has verifiers")
	case l.Bus != "":
		err = bus.CheckURL(l.Bus)
	}
	if err == nil && l.MycroftConf != "" {
		err = opts.Config.ReadMycroftConf(l.MycroftConf)
	}
	if err != nil {
		return opts, err
	}
	for i, text := range append([]string{l.Engine}, l.Verifiers...) {
		e, err := oneEngine(ctx, text, opts.Keyword, worker.Options{Timeout: w.EngineTimeout})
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
	return wakeword.First(choice)
}

// Check is a run of listener scenarios. With none named it runs the starter suite.
type Check struct {
	Scenarios     []string      `yaml:"scenarios"`
	Listeners     []string      `yaml:"listeners"`
	Keyword       string        `yaml:"keyword"`
	Engines       []string      `yaml:"engines"`
	WakeAudio     string        `yaml:"wake_audio"`
	MycroftConf   string        `yaml:"mycroft_conf"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
	Bus           string        `yaml:"bus"`
	Speaker       string        `yaml:"speaker"`
	MicFolder     string        `yaml:"mic_folder"`
	Settle        time.Duration `yaml:"settle"`
}

// Options loads the scenarios and parses the specs.
func (c Check) Options() (scenarios []*scenario.Scenario, opts scenario.Options, err error) {
	opts = scenario.Options{Listeners: c.Listeners, Keyword: c.Keyword, WakeAudio: c.WakeAudio, MycroftConf: c.MycroftConf}
	opts.Worker.Timeout = c.EngineTimeout
	remote := scenario.Remote{URL: c.Bus, Speaker: mic.Options{Device: c.Speaker}, Folder: c.MicFolder, Settle: c.Settle}
	if c.Bus != "" {
		opts.Remote = &remote
	} else if remote != (scenario.Remote{}) {
		return nil, opts, errors.New("a speaker, a microphone folder and a time to settle are for an installed listener: give its bus too")
	}
	if opts.Engines, err = Specs(c.Engines); err != nil || len(c.Scenarios) == 0 {
		return scenario.Starter(), opts, err
	}
	scenarios, err = scenario.Load(c.Scenarios...)
	return scenarios, opts, err
}
