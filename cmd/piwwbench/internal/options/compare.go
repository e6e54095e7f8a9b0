package options

import "github.com/piwwbench/piwwbench/metrics/score"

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

// Declare implements [Section].
func (c *Compare) Declare() []Option {
	return []Option{
		{Value: &c.Engines, Flag: "engine", Help: "compare only the engine with this `LABEL`; OLD=NEW pairs two labels (repeatable; default: all of OLD's)"},
		{Value: &c.Conditions, Flag: "condition", Help: "compare only this `CONDITION`, such as clean or home (repeatable; default: all of OLD's)"},
		{Value: &c.Listeners, Flag: "listener", Commas: true,
			Help: "of the curves through listeners, compare only this `KIND`, or none (repeatable; default: all of OLD's)"},
		{Value: &c.Target, Flag: "target", Check: AboveZero("must be more than 0"),
			Help: "false alarms per hour `FA` that choose each setting (default: what OLD is ranked at)"},
		{Value: &c.CostMargin, Flag: "cost-margin", Default: Percent(score.DefaultCostMargin),
			Check: AboveZero("must be more than 0; to leave cost out, use --no-cost or no_cost"),
			Help:  "`PERCENT` by which CPU time and memory may grow"},
		{Value: &c.NoCost, Flag: "no-cost", Help: "compare accuracy alone"},
		{Value: &c.NoNegatives, Flag: "no-negatives", Help: "leave near misses out of the comparison"},
	}
}

// Options are those of [score.Compare].
func (c Compare) Options() score.CompareOptions {
	fillDefaults(c.Declare())
	opts := score.CompareOptions{
		Engines: c.Engines, Conditions: c.Conditions, Listeners: c.Listeners,
		Target: c.Target, CostMargin: float64(c.CostMargin), NoNegatives: c.NoNegatives,
	}
	if c.NoCost {
		opts.CostMargin = -1
	}
	return opts
}
