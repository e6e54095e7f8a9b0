package score

import (
	"cmp"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// judge fills in the pairs' tests, and Passed.
func judge(c *metrics.Comparison) {
	var tests []*metrics.Test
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
	noteBlindTests(c, len(tests))
}

// noteBlindTests names the sets of near misses that pass even if every one is accepted. A night's captures are often so few.
func noteBlindTests(c *metrics.Comparison, tests int) {
	needed := 1
	for float64(tests)*stats.McNemar(needed, 0) > stats.Level {
		needed++
	}
	for _, p := range c.Pairs {
		if n := p.Negatives; n != nil && !n.Regressed && n.Clips-p.Old.Accepted() < needed {
			note(c, "The near misses are too few to fail %s, even if it accepted them all: that takes %d which the old run rejected.", p.Label(), needed)
		}
	}
}

// compareCost fills in the costs of the engines that the pairs name, or notes why it cannot. Either profile may be nil.
func compareCost(c *metrics.Comparison, before, after *metrics.Profile) {
	if c.CostMargin < 0 {
		return
	}
	if reason := incomparable(before, after); reason != "" {
		note(c, "Cost is not compared: %s.", reason)
		return
	}
	for _, was := range before.Engines {
		label := was.Engine.Engine
		i := slices.IndexFunc(c.Pairs, func(p metrics.Pair) bool { return p.Engine == label })
		if i < 0 {
			continue
		}
		partner := cmp.Or(c.Pairs[i].NewEngine, label)
		failed := slices.IndexFunc(after.Failed, func(p metrics.Problem) bool { return p.Engine == partner })
		switch now := after.CostOf(partner); {
		case failed >= 0:
			c.Missing = append(c.Missing, metrics.Missing{Engine: label, Figure: metrics.FigureCost, Reason: after.Failed[failed].Reason})
		case now == nil || !now.Measured.HasCost() || now.Measured != was.Measured:
			note(c, "The cost of %s is not compared: the runs did not measure the same thing.", label)
		default:
			addCosts(c, label, was, *now)
		}
	}
}

// incomparable says why two profiles' figures do not mean the same, or nothing.
func incomparable(before, after *metrics.Profile) string {
	board := func(b metrics.Board) metrics.Board {
		return metrics.Board{Model: b.Model, Arch: b.Arch, Cores: b.Cores}
	}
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

func addCosts(c *metrics.Comparison, label string, was, now metrics.Cost) {
	// Timing is noisy, so the limit starts from the old run's slowest time. Other load can double a time.
	limit := max(was.RealTimeFactor, was.RealTimeFactorHigh) * (1 + c.CostMargin)
	if len(now.Warnings) > 0 {
		limit *= 2
		note(c, "The limit on the time of %s is doubled, because %s.", label, now.Warnings[0])
	}
	// The heap is sampled, which a small engine's figure shows.
	const jitter = 100e3
	for _, change := range []metrics.CostChange{
		{Engine: label, Figure: "real_time_factor", Old: was.RealTimeFactor, New: now.RealTimeFactor, Limit: limit},
		{Engine: label, Figure: "engine_memory_bytes", Old: float64(was.EngineMemoryBytes), New: float64(now.EngineMemoryBytes), Limit: float64(was.EngineMemoryBytes)*(1+c.CostMargin) + jitter},
	} {
		change.Regressed = change.New > change.Limit
		c.Costs = append(c.Costs, change)
	}
}
