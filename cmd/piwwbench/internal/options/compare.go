package options

import "github.com/piwwbench/piwwbench/harness/bench"

// Compare says which curves of two runs are compared, and what counts as a regression.
type Compare struct {
	Engines     []string `yaml:"engines"`
	Conditions  []string `yaml:"conditions"`
	Listeners   []string `yaml:"listeners"`
	Target      float64  `yaml:"target"`
	CostMargin  Percent  `yaml:"cost_margin"`
	NoCost      bool     `yaml:"no_cost"`
	NoNegatives bool     `yaml:"no_negatives"`
}

// Options are those of [bench.Compare].
func (c Compare) Options() bench.CompareOptions {
	opts := bench.CompareOptions{
		Engines: c.Engines, Conditions: c.Conditions, Listeners: c.Listeners,
		Target: c.Target, CostMargin: float64(c.CostMargin), NoNegatives: c.NoNegatives,
	}
	if c.NoCost {
		opts.CostMargin = -1
	}
	return opts
}
