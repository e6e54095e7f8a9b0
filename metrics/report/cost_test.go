package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func TestCostSaysWhoseItIs(t *testing.T) {
	r := results(t, "plugged", "unseen")
	r.Engines[0].Runtime, r.Engines[0].Note = "our-runtime", "not upstream in cost"
	r.Profile = &metrics.Profile{Format: metrics.Format, Engines: []metrics.Cost{
		{Engine: r.Engines[0], Measured: metrics.MeasuredPlugin, MemoryKind: metrics.MemoryProcess, RealTimeFactor: 0.25, CPUPercent: 25, EngineMemoryBytes: 5e6, PeakRSSBytes: 7e6},
		{Engine: r.Engines[1], Measured: metrics.MeasuredNothing},
	}}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	file := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(err)
		return string(text)
	}
	var table, costs, page strings.Builder
	must(report.Table(&table, r))
	must(report.CostTable(&costs, r.Profile))
	must(report.HTML(&page, r))
	must(report.WriteProfile(dir, r.Profile))
	for name, text := range map[string]string{"table": table.String(), "cost table": costs.String(), "report": page.String(), "profile": file(store.PageFile)} {
		for _, want := range []string{"our-runtime", "plugged is not upstream in cost.", "5.00 MB (process)", "not measured"} {
			if !strings.Contains(text, want) {
				t.Errorf("the %s lacks %q", name, want)
			}
		}
		if strings.Contains(text, "0.00 MB") {
			t.Errorf("the %s has a figure that was not measured", name)
		}
	}
	if text := file(store.ProfileFile); strings.Count(text, `"real_time_factor": null`) != 1 || strings.Count(text, `"c_heap_bytes": null`) != 2 {
		t.Error(text)
	}
	again, err := store.ReadJSON[metrics.Profile](dir, store.ProfileFile)
	must(err)
	if diff := cmp.Diff(r.Profile, again); diff != "" {
		t.Error(diff)
	}
}
