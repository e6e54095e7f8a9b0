package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func TestSummarySparesAUsersFiles(t *testing.T) {
	first, second := results(t, "a"), results(t, "a")
	second.Keyword = "other"
	s, err := metrics.Summarize([]*metrics.Results{first, second}, []string{"one", "two"})
	must.OK(t, err)
	for _, name := range []string{"summary.json", "summary.csv", "plots/mean_clean.svg"} {
		dir := t.TempDir()
		must.OK(t, os.Mkdir(filepath.Join(dir, "plots"), 0o755))
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o644))
		if err := report.WriteSummary(dir, s); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	dir := t.TempDir()
	must.OK(t, report.WriteSummary(dir, s))
	must.OK(t, report.WriteSummary(dir, s))
}
