package scenario

import (
	"cmp"
	"context"
	"fmt"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
	"github.com/piwwbench/piwwbench/internal/sample"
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

func (p *ports) keyword(s *script) string {
	return engines.NormalKeyword(cmp.Or(s.Keyword, p.opts.Keyword, sample.Keyword))
}

func (p *ports) choose(ctx context.Context, keyword string, specs []engines.Spec) (choice worker.Choice, err error) {
	key := fmt.Sprint(keyword, specs)
	if choice, ok := p.choices[key]; ok {
		return choice, nil
	}
	choice, err = wakeword.Choose(ctx, specs, keyword, p.opts.Worker)
	if err == nil {
		p.choices[key] = choice
	}
	return choice, err
}

// prepare returns the engine of a spec that the scenario's check has passed.
func (p *ports) prepare(ctx context.Context, keyword, spec string) (*worker.Engine, error) {
	choice, err := p.choose(ctx, keyword, specsOf(spec))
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
	with := func(label string, e *worker.Engine) {
		r := &rig{ports: p, scenario: s, kind: kind, engine: e, samples: samples}
		variants = append(variants, variant{
			engine:  label,
			play:    func(result *metrics.ScenarioResult) error { return r.play(ctx, result) },
			explain: func() []string { return r.explain(ctx) },
		})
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
		variants = append(variants, variant{engine: failed.Label, play: func(*metrics.ScenarioResult) error { return failed.Err }})
	}
	return variants, err
}
