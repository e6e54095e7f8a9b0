package score

import (
	"fmt"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/metrics"
)

func TestHolm(t *testing.T) {
	pair := func(missed, alarms int) metrics.Pair {
		return metrics.Pair{Old: metrics.Point{BackgroundSeconds: 60}, New: metrics.Point{BackgroundSeconds: 60, FalseAlarms: alarms}, NewlyMissed: make([]string, missed)}
	}
	// Alone each would be significant, at 1/128, 1/64 and 1/32. Holm multiplies them by 4, 3 and 2.
	c := metrics.Comparison{Pairs: []metrics.Pair{pair(5, 7), pair(6, 0)}}
	judge(&c)
	var got []string
	for _, test := range []metrics.Test{c.Pairs[0].FalseAlarms, c.Pairs[1].Misses, c.Pairs[0].Misses, c.Pairs[1].FalseAlarms} {
		got = append(got, fmt.Sprintf("%.4f %t", test.Adjusted, test.Regressed))
	}
	if want := []string{"0.0312 true", "0.0469 true", "0.0625 false", "1.0000 false"}; c.Passed || !slices.Equal(got[1:], want[1:]) || !c.Pairs[0].FalseAlarms.Regressed {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTooFewNearMissesToFailAreNoted(t *testing.T) {
	for clips, want := range map[int]string{5: "true [The near misses are too few to fail e, even if it accepted them all: that takes 6 which the old run rejected.]", 6: "false []"} {
		heard := metrics.Point{BackgroundSeconds: 60}
		all := &metrics.NegativesChange{Clips: clips, NewlyAccepted: make([]string, clips)}
		c := metrics.Comparison{Pairs: []metrics.Pair{{Engine: "e", Old: heard, New: heard, Negatives: all}}}
		judge(&c)
		if got := fmt.Sprint(c.Passed, c.Notes); got != want {
			t.Errorf("with %d: got %s, want %s", clips, got, want)
		}
	}
}

func TestCompareCost(t *testing.T) {
	profile := func(change func(*metrics.Profile, *metrics.Cost)) *metrics.Profile {
		p := &metrics.Profile{Board: metrics.Board{Model: "Pi 3"}, Engines: []metrics.Cost{{Engine: metrics.Engine{Engine: "e"}, RealTimeFactor: 0.1, RealTimeFactorHigh: 0.12, EngineMemoryBytes: 2e6}}}
		change(p, &p.Engines[0])
		return p
	}
	for name, tt := range map[string]struct {
		change func(*metrics.Profile, *metrics.Cost)
		passed bool
		notes  int
	}{
		"within the margin": {func(p *metrics.Profile, c *metrics.Cost) {
			c.RealTimeFactor, c.EngineMemoryBytes, p.Board.Kernel = 0.17, 3e6, "newer"
		}, true, 0},
		"slower":        {func(_ *metrics.Profile, c *metrics.Cost) { c.RealTimeFactor = 0.19 }, false, 0},
		"larger":        {func(_ *metrics.Profile, c *metrics.Cost) { c.EngineMemoryBytes = 3.2e6 }, false, 0},
		"disturbed":     {func(_ *metrics.Profile, c *metrics.Cost) { c.RealTimeFactor, c.Warnings = 0.3, []string{"busy"} }, true, 1},
		"beyond excuse": {func(_ *metrics.Profile, c *metrics.Cost) { c.RealTimeFactor, c.Warnings = 0.4, []string{"busy"} }, false, 1},
		"another board": {func(p *metrics.Profile, c *metrics.Cost) { c.RealTimeFactor, p.Board.Model = 1, "Pi Zero" }, true, 1},
		"other audio":   {func(p *metrics.Profile, c *metrics.Cost) { c.RealTimeFactor, p.AudioHash = 1, "x" }, true, 1},
	} {
		c := metrics.Comparison{CostMargin: 0.5, Pairs: []metrics.Pair{{Engine: "e"}}}
		compareCost(&c, profile(func(*metrics.Profile, *metrics.Cost) {}), profile(tt.change))
		if judge(&c); c.Passed != tt.passed || len(c.Notes) != tt.notes {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestCostFollowsAPairOfLabels(t *testing.T) {
	before := &metrics.Profile{Engines: []metrics.Cost{{Engine: metrics.Engine{Engine: "v1"}, RealTimeFactor: 0.1}}}
	for want, after := range map[string]*metrics.Profile{
		"regression: v1 costs more":                        {Engines: []metrics.Cost{{Engine: metrics.Engine{Engine: "v2"}, RealTimeFactor: 1}}},
		"regression: the cost of v1 could not be measured": {Failed: []metrics.Problem{{Engine: "v2", Reason: "it crashed"}}},
	} {
		c := metrics.Comparison{CostMargin: 0.5, Pairs: []metrics.Pair{{Engine: "v1", NewEngine: "v2"}}}
		compareCost(&c, before, after)
		judge(&c)
		if got := fmt.Sprint(c.Failure()); got != want || c.Passed {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
