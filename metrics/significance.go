package metrics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/metrics/stats"
)

// NewContrast sets two engines against each other, given whether each heard each clip.
func NewContrast(condition, better, worse string, heardByBetter, heardByWorse []bool) Contrast {
	c := Contrast{Condition: condition, Better: better, Worse: worse}
	for i, heard := range heardByBetter {
		if heard && !heardByWorse[i] {
			c.OnlyBetter++
		} else if heardByWorse[i] && !heard {
			c.OnlyWorse++
		}
	}
	c.P = min(1, 2*stats.McNemar(max(c.OnlyBetter, c.OnlyWorse), min(c.OnlyBetter, c.OnlyWorse)))
	c.Separated = c.P < stats.Level
	return c
}

// Judge fills in the pairs' tests, and Passed.
func (c *Comparison) Judge() {
	var tests []*Test
	for i := range c.Pairs {
		p := &c.Pairs[i]
		p.Misses.P = stats.McNemar(len(p.NewlyMissed), len(p.NewlyHeard))
		share := p.New.BackgroundSeconds / (p.Old.BackgroundSeconds + p.New.BackgroundSeconds)
		p.FalseAlarms.P = stats.BinomialTail(p.New.FalseAlarms, p.Old.FalseAlarms+p.New.FalseAlarms, share)
		tests = append(tests, &p.Misses, &p.FalseAlarms)
		if n := p.Negatives; n != nil {
			n.P = stats.McNemar(len(n.NewlyAccepted), len(n.NewlyRejected))
			tests = append(tests, &n.Test)
		}
	}
	var p []float64
	for _, t := range tests {
		p = append(p, t.P)
	}
	for i, adjusted := range stats.Holm(p) {
		tests[i].Adjusted = adjusted
		tests[i].Regressed = adjusted <= stats.Level
	}
	c.Passed = c.Failure() == nil
}

// CompareCost fills in the costs of the engines that the pairs name, or notes why it cannot. Either profile may be nil.
func (c *Comparison) CompareCost(before, after *Profile) {
	if c.CostMargin < 0 {
		return
	}
	if reason := incomparable(before, after); reason != "" {
		c.Notes = append(c.Notes, "Cost is not compared: "+reason+".")
		return
	}
	for _, was := range before.Engines {
		label := was.Engine.Engine
		i := slices.IndexFunc(c.Pairs, func(p Pair) bool { return p.Engine == label })
		if i < 0 {
			continue
		}
		partner := cmp.Or(c.Pairs[i].NewEngine, label)
		failed := slices.IndexFunc(after.Failed, func(p Problem) bool { return p.Engine == partner })
		switch now := after.CostOf(partner); {
		case failed >= 0:
			c.Missing = append(c.Missing, Missing{Engine: label, Figure: FigureCost, Reason: after.Failed[failed].Reason})
		case now == nil || !now.Measured.HasCost() || now.Measured != was.Measured:
			c.Notes = append(c.Notes, fmt.Sprintf("The cost of %s is not compared: the runs did not measure the same thing.", label))
		default:
			c.addCosts(label, was, *now)
		}
	}
}

// incomparable says why two profiles' figures do not mean the same, or nothing.
func incomparable(before, after *Profile) string {
	board := func(b Board) Board { return Board{Model: b.Model, Arch: b.Arch, Cores: b.Cores} }
	switch {
	case before == nil || after == nil:
		return "one of the runs did not measure it"
	case board(before.Board) != board(after.Board):
		return "the runs are from different boards"
	case before.Board.Emulated || after.Board.Emulated:
		return "it was measured under emulation"
	case before.AudioHash != after.AudioHash || before.Paced != after.Paced:
		return "it was measured on different audio"
	}
	return ""
}

func (c *Comparison) addCosts(label string, was, now Cost) {
	// Timing is noisy, so the limit starts from the old run's slowest time. Other load can double a time.
	limit := max(was.RealTimeFactor, was.RealTimeFactorHigh) * (1 + c.CostMargin)
	if len(now.Warnings) > 0 {
		limit *= 2
		c.Notes = append(c.Notes, fmt.Sprintf("The limit on the time of %s is doubled, because %s.", label, now.Warnings[0]))
	}
	// The heap is sampled, which a small engine's figure shows.
	const jitter = 100e3
	for _, change := range []CostChange{
		{label, "real_time_factor", was.RealTimeFactor, now.RealTimeFactor, limit, false},
		{label, "engine_memory_bytes", float64(was.EngineMemoryBytes), float64(now.EngineMemoryBytes), float64(was.EngineMemoryBytes)*(1+c.CostMargin) + jitter, false},
	} {
		change.Regressed = change.New > change.Limit
		c.Costs = append(c.Costs, change)
	}
}
