package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/metrics"
)

// ports runs scenarios on the loops in this process.
type ports struct {
	opts    Options
	choices map[string]worker.Choice // by keyword, specs and target
	warned  map[string]bool
	sphinx  *stt.PocketSphinx
}

func (p *ports) close() {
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
	if s.WakeAt != nil {
		asked.Specs = []engines.Spec{{Name: "scripted"}}
	}
	conf := o.MycroftConf
	if s.MycroftConf != "" {
		conf = s.path(s.MycroftConf)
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
	wake, err := p.opts.wakeWord(s)
	if err != nil {
		return nil, err
	}
	for _, warning := range wake.Warnings {
		if !p.warned[warning] {
			p.opts.Log.Warn(warning)
		}
		p.warned[warning] = true
	}
	with := func(label string, e *worker.Engine) {
		r := &rig{ports: p, scenario: s, kind: kind, keyword: wake.Keyword, engine: e, samples: samples}
		variants = append(variants, variant{
			engine: label,
			play: func(result *metrics.ScenarioResult) error {
				result.Notes = append(result.Notes, wake.Warnings...)
				return r.play(ctx, result)
			},
			explain: func() []string { return r.explain(ctx) },
		})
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
		variants = append(variants, variant{engine: failed.Label, play: func(*metrics.ScenarioResult) error { return failed.Err }})
	}
	return variants, err
}
