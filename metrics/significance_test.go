package metrics

import (
	"fmt"
	"slices"
	"testing"
)

func TestContrast(t *testing.T) {
	// Five clips all one way come up by chance once in 16 times, and six once in 32.
	for only, want := range map[int]bool{0: false, 5: false, 6: true} {
		better, worse := slices.Repeat([]bool{true}, 20), slices.Repeat([]bool{true}, 20)
		clear(worse[:only])
		if c := NewContrast("clean", "a", "b", better, worse); c.Separated != want || c.OnlyBetter != only || c.OnlyWorse != 0 {
			t.Errorf("got %+v", c)
		}
	}
}

func TestHolm(t *testing.T) {
	pair := func(missed, alarms int) Pair {
		return Pair{Old: Point{BackgroundSeconds: 60}, New: Point{BackgroundSeconds: 60, FalseAlarms: alarms}, NewlyMissed: make([]string, missed)}
	}
	// Alone each would be significant, at 1/128, 1/64 and 1/32. Holm multiplies them by 4, 3 and 2.
	c := Comparison{Pairs: []Pair{pair(5, 7), pair(6, 0)}}
	c.Judge()
	var got []string
	for _, test := range []Test{c.Pairs[0].FalseAlarms, c.Pairs[1].Misses, c.Pairs[0].Misses, c.Pairs[1].FalseAlarms} {
		got = append(got, fmt.Sprintf("%.4f %t", test.Adjusted, test.Regressed))
	}
	if want := []string{"0.0312 true", "0.0469 true", "0.0625 false", "1.0000 false"}; c.Passed || !slices.Equal(got[1:], want[1:]) || !c.Pairs[0].FalseAlarms.Regressed {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCompareCost(t *testing.T) {
	profile := func(change func(*Profile, *Cost)) *Profile {
		p := &Profile{Board: Board{Model: "Pi 3"}, Engines: []Cost{{Engine: Engine{Engine: "e"}, RealTimeFactor: 0.1, RealTimeFactorHigh: 0.12, EngineMemoryBytes: 2e6}}}
		change(p, &p.Engines[0])
		return p
	}
	for name, tt := range map[string]struct {
		change func(*Profile, *Cost)
		passed bool
		notes  int
	}{
		"within the margin": {func(p *Profile, c *Cost) { c.RealTimeFactor, c.EngineMemoryBytes, p.Board.Kernel = 0.17, 3e6, "newer" }, true, 0},
		"slower":            {func(_ *Profile, c *Cost) { c.RealTimeFactor = 0.19 }, false, 0},
		"larger":            {func(_ *Profile, c *Cost) { c.EngineMemoryBytes = 3.2e6 }, false, 0},
		"disturbed":         {func(_ *Profile, c *Cost) { c.RealTimeFactor, c.Warnings = 0.3, []string{"busy"} }, true, 1},
		"beyond excuse":     {func(_ *Profile, c *Cost) { c.RealTimeFactor, c.Warnings = 0.4, []string{"busy"} }, false, 1},
		"another board":     {func(p *Profile, c *Cost) { c.RealTimeFactor, p.Board.Model = 1, "Pi Zero" }, true, 1},
		"other audio":       {func(p *Profile, c *Cost) { c.RealTimeFactor, p.AudioHash = 1, "x" }, true, 1},
	} {
		c := Comparison{CostMargin: 0.5, Pairs: []Pair{{Engine: "e"}}}
		c.CompareCost(profile(func(*Profile, *Cost) {}), profile(tt.change))
		if c.Judge(); c.Passed != tt.passed || len(c.Notes) != tt.notes {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}
