package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/metrics"
)

// ports runs scenarios on loops that are given their parts: the ports, or the listeners of a Python.
type ports struct {
	opts    Options
	choices map[string]worker.Choice // by keyword, specs and target
	warned  map[string]bool
	sphinx  *stt.PocketSphinx
	// python is under test, and other is what it is compared with. Nil stands for the ports.
	python, other *python.Install
}

func (p *ports) close() {
	p.closeSTT()
	for _, install := range []*python.Install{p.python, p.other} {
		if install != nil {
			install.Close()
		}
	}
}

func (p *ports) closeSTT() {
	if p.sphinx != nil {
		p.sphinx.Close()
		p.sphinx = nil
	}
}

// wakeWord says what hears a scenario's wake word. A device's file fills in what neither the scenario nor the options name.
func (o Options) wakeWord(s *script) (deploy.Choice, error) {
	asked := deploy.Choice{Keyword: cmp.Or(s.Keyword, o.Keyword), Specs: o.Engines, Target: o.Worker.Deploy}
	if len(s.Engines) > 0 {
		asked.Specs = specsOf(s.Engines...)
	}
	listenersOwn := slices.Contains(o.own(s), python.OwnWakeWord)
	if s.WakeAt != nil || listenersOwn {
		asked.Specs = []engines.Spec{{Name: "scripted"}}
	}
	conf := o.mycroftConf(s)
	if listenersOwn {
		conf = "" // the listener loads the file's hotwords itself
	}
	esphomeYAML := o.ESPHomeYAML
	// One scenario that has its own must not keep a folder of them from running.
	passedOver := esphomeYAML != "" && (s.Engines != nil || s.WakeAt != nil || s.MycroftConf != "")
	if passedOver {
		esphomeYAML = ""
	}
	device, err := deploy.ReadDevice(esphomeYAML, conf, true)
	if err != nil {
		return asked, err
	}
	var spoken string
	if o.WakeAudio == "" && slices.ContainsFunc(s.Audio, func(a sound) bool { return a.Sample == "wake" }) {
		spoken = sample.Keyword
	}
	c, err := device.Choose(asked, spoken)
	c.Keyword = engines.NormalKeyword(cmp.Or(c.Keyword, sample.Keyword))
	if passedOver {
		c.Warnings = append(c.Warnings, o.ESPHomeYAML+" does not apply to a scenario with its own engines, wake_at or mycroft_conf.")
	}
	return c, err
}

// mycroftConf is the path of the device's file that applies to a scenario, if one does.
func (o Options) mycroftConf(s *script) string {
	if s.MycroftConf != "" {
		return s.path(s.MycroftConf)
	}
	return o.MycroftConf
}

func (p *ports) warnOfUnused(s *script) {
	if path := p.opts.mycroftConf(s); path != "" && p.python == nil && !p.warned[path] {
		listener.WarnOfUnused(p.opts.Log, path)
		p.warned[path] = true
	}
}

func (p *ports) choose(ctx context.Context, keyword string, specs []engines.Spec, target string) (choice worker.Choice, err error) {
	key := fmt.Sprint(keyword, specs, target)
	if choice, ok := p.choices[key]; ok {
		return choice, nil
	}
	workers := p.opts.Worker
	workers.Deploy = target
	choice, err = wakeword.Choose(ctx, specs, keyword, workers)
	if err == nil {
		p.choices[key] = choice
	}
	return choice, err
}

// prepare returns the engine of a spec that the scenario's check has passed.
func (p *ports) prepare(ctx context.Context, keyword, spec string) (*worker.Engine, error) {
	choice, err := p.choose(ctx, keyword, specsOf(spec), p.opts.Worker.Deploy)
	if err != nil {
		return nil, err
	}
	return wakeword.First(choice)
}

// specsOf parses texts that the scenario's check has passed.
func specsOf(texts ...string) (specs []engines.Spec) {
	for _, text := range texts {
		spec, _ := engines.ParseSpec(text)
		specs = append(specs, spec)
	}
	return specs
}

func (p *ports) variants(ctx context.Context, s *script, kind string, samples []int16) (variants []variant, err error) {
	if err := p.installed(kind); err != nil {
		return []variant{{skip: err.Error()}}, nil //nolint:nilerr // it is the reason for the skip
	}
	wake, err := p.opts.wakeWord(s)
	if err != nil {
		return nil, err
	}
	p.warnOfUnused(s)
	for _, warning := range wake.Warnings {
		if !p.warned[warning] {
			p.opts.Log.Warn(warning)
		}
		p.warned[warning] = true
	}
	with := func(label string, e *worker.Engine) {
		r := &rig{ports: p, install: p.python, scenario: s, kind: kind, keyword: wake.Keyword, engine: e, samples: samples}
		variants = append(variants, variant{
			engine:  label,
			version: versionOf(p.python, kind),
			play: func(result *metrics.ScenarioResult) error {
				result.Notes = append(result.Notes, wake.Warnings...)
				other := *r
				other.install = p.other
				if err := r.play(ctx, result); err != nil || p.opts.Diff == "" {
					return err
				}
				return r.compare(ctx, &other)
			},
			explain: func() []string { return r.explain(ctx) },
		})
	}
	if slices.Contains(p.opts.own(s), python.OwnWakeWord) {
		if s.VAD != "mock" {
			samples = withFloor(samples)
		}
		with("its own plug-in", nil)
		return variants, nil
	}
	if s.WakeAt != nil || len(samples) == 0 {
		with("", nil)
		return variants, nil
	}
	choice, err := p.choose(ctx, wake.Keyword, wake.Specs, wake.Target)
	for _, e := range choice.Ready {
		with(e.Label, e)
	}
	for _, failed := range choice.Failed {
		variants = append(variants, variant{engine: failed.Label, version: versionOf(p.python, kind), play: func(*metrics.ScenarioResult) error { return failed.Err }})
	}
	return variants, err
}
