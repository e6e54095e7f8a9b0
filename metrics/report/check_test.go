package report_test

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func TestCheckPageLeadsWithItsVerdict(t *testing.T) {
	for outcome, wants := range map[string][]string{
		metrics.Passed: {"No scenario failed."},
		metrics.Broken: {"1 of 1 scenario runs failed.", "in &lt;a&gt;.yaml"},
	} {
		dir := t.TempDir()
		must.OK(t, report.WriteCheck(dir, &metrics.Check{Scenarios: []metrics.ScenarioResult{{Name: "a", File: "<a>.yaml", Outcome: outcome}}}))
		page := string(must.Read(t, dir, store.PageFile))
		for _, want := range wants {
			if !strings.Contains(page, want) {
				t.Errorf("%s: the page lacks %q", outcome, want)
			}
		}
	}
}
