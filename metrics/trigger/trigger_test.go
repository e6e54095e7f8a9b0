package trigger_test

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/metrics/trigger"
)

func TestRules(t *testing.T) {
	for name, test := range map[string]struct {
		rule          trigger.Rule
		firings, want []int64
	}{
		"a long run is one detection a second": {trigger.Standard, []int64{0, 8000, 15999, 16000, 24000, 32000}, []int64{0, 16000, 32000}},
		"a long run is one word":               {trigger.SameWord, []int64{0, 3999, 7998, 11997, 15996, 19995}, []int64{0}},
		"a quarter second parts two words":     {trigger.SameWord, []int64{0, 1280, 5280}, []int64{0, 5280}},
	} {
		var got []int64
		debouncer := test.rule.Start()
		for _, firing := range test.firings {
			if debouncer.Detect(firing) {
				got = append(got, firing)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
