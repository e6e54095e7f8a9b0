package exporter_test

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/metrics"
)

func TestEachCauseOfARegressionHasASeries(t *testing.T) {
	got := scrape(t, metrics.Status{Jobs: []metrics.Job{{Name: "j", Comparison: &metrics.Comparison{
		Pairs: []metrics.Pair{
			{Engine: "a", Condition: "clean", Negatives: &metrics.NegativesChange{Test: metrics.Test{Regressed: true}}},
			{Engine: "a", Listener: "dinkum", Condition: "clean", TargetLost: true},
		},
		Missing: []metrics.Missing{{Engine: "b", Figure: metrics.FigureCurve}},
	}}}})
	for _, want := range []string{
		`{condition="clean",engine="a",figure="negatives",job_name="j"} 1`,
		`{condition="clean",engine="a",figure="target",job_name="j"} 0`,
		`{condition="clean",engine="a in dinkum",figure="target",job_name="j"} 1`,
		`{condition="",engine="b",figure="missing_curve",job_name="j"} 1`,
	} {
		if !strings.Contains(got, "piwwbench_baseline_regression"+want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}
