package metrics

import (
	"fmt"
	"testing"
)

func TestCostFollowsAPairOfLabels(t *testing.T) {
	before := &Profile{Engines: []Cost{{Engine: Engine{Engine: "v1"}, RealTimeFactor: 0.1}}}
	for want, after := range map[string]*Profile{
		"regression: v1 costs more":                        {Engines: []Cost{{Engine: Engine{Engine: "v2"}, RealTimeFactor: 1}}},
		"regression: the cost of v1 could not be measured": {Failed: []Problem{{Engine: "v2", Reason: "it crashed"}}},
	} {
		c := Comparison{CostMargin: 0.5, Pairs: []Pair{{Engine: "v1", NewEngine: "v2"}}}
		c.CompareCost(before, after)
		c.Judge()
		if got := fmt.Sprint(c.Failure()); got != want || c.Passed {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
