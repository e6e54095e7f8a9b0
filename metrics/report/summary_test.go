package report_test

import (
	"bytes"
	"encoding/csv"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func TestSummary(t *testing.T) {
	alexa, other := results(t, hostile, "both"), results(t, "both")
	other.Keyword = "@home"
	s, err := metrics.Summarize([]*metrics.Results{alexa, other}, []string{"a", hostile})
	must.OK(t, err)

	var b bytes.Buffer
	must.OK(t, report.SummaryTable(&b, s))
	wantIn(t, strings.Join(strings.Fields(b.String()), " "), "1 both 0.1* - - not reached not reached 1 19.5% 14.9–25.7% 19.0% at 1e-5 20.0% at 1e-5 - ",
		"1 - - 20.0% at 1e-5 not run", "cannot show 0.1 false alarms")

	dir := filepath.Join(t.TempDir(), "new")
	for range 2 {
		must.OK(t, report.WriteSummary(dir, s))
	}
	page := string(must.Read(t, dir, store.PageFile))
	wantIn(t, page, "<strong>19.5%</strong>", "@home: not run", "not ranked")
	wantIn(t, string(must.Read(t, dir, "plots", "mean_clean.svg")), ">both<")
	if strings.Contains(page, "<script>") || strings.Contains(b.String(), "\x1b") {
		t.Error("a label did not stay text")
	}
	table := string(must.Read(t, dir, "summary.csv"))
	wantIn(t, table, "both,clean,1,,mean,0.195,", "both,clean,1,'@home,reached,0.2,")
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	must.OK(t, err)
	for _, row := range rows {
		if strings.HasPrefix(row[0], "=") {
			t.Errorf("a formula in %q", row)
		}
	}

	run := t.TempDir()
	must.OK(t, report.WriteFolder(run, other))
	before := string(must.Read(t, run, store.PageFile))
	if err := report.WriteSummary(run, s); err == nil || string(must.Read(t, run, store.PageFile)) != before {
		t.Errorf("the summary took the place of a run's report (error %v)", err)
	}
}
