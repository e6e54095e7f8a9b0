package report_test

import (
	"bytes"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func comparison() *metrics.Comparison {
	return &metrics.Comparison{
		Format: metrics.Format, Old: "old", New: "new", Target: 1,
		Pairs: []metrics.Pair{{
			Engine: "porcupine", Condition: "clean",
			Old: metrics.Point{Setting: 0.7, Hits: 98, Misses: 2, FalseAlarms: 3}, New: metrics.Point{Setting: 0.3, Hits: 74, Misses: 26},
			NewlyMissed: slices.Repeat([]string{hostile}, 25), NewlyHeard: []string{"heard.wav"},
			Misses: metrics.Test{Adjusted: 1e-6, Regressed: true}, FalseAlarms: metrics.Test{Adjusted: 1},
		}},
		Costs:   []metrics.CostChange{{Engine: "porcupine", Figure: "engine_memory_bytes", Old: 1e6, New: 1.1e6, Limit: 1.25e6}},
		Missing: []metrics.Missing{{Engine: hostile, Reason: hostile}},
		Notes:   []string{"snowboy is only in the new run."},
	}
}

func TestComparisonTable(t *testing.T) {
	var b bytes.Buffer
	must.OK(t, report.ComparisonTable(&b, comparison()))
	wantIn(t, strings.Join(strings.Fields(b.String()), " "), "porcupine clean 0.7 → 0.3 2 → 26 of 100 <0.0001 3 → 0 1 MORE MISSES",
		"25 clips newly missed", "and 5 more", "heard.wav", "engine memory 1.00 MB 1.10 MB 1.25 MB ok", "MISSING", "only in the new run. FAIL: regression")
	if strings.Contains(b.String(), "\x1b") {
		t.Error("the table passes on an escape sequence")
	}
	b.Reset()
	must.OK(t, report.ComparisonTable(&b, &metrics.Comparison{Passed: true}))
	wantIn(t, b.String(), "\nPASS")
}

func TestComparisonJUnit(t *testing.T) {
	var b bytes.Buffer
	must.OK(t, report.ComparisonJUnit(&b, comparison()))
	var doc struct {
		Suite struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Cases    []struct {
				Failure *string `xml:"failure"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	must.OK(t, xml.Unmarshal(b.Bytes(), &doc))
	s := doc.Suite
	if s.Tests != 4 || len(s.Cases) != 4 || s.Failures != 2 || s.Cases[0].Failure == nil || s.Cases[1].Failure != nil {
		t.Fatal(b.String())
	}
	wantIn(t, *s.Cases[0].Failure, "<script>")
}

func TestComparisonIsKept(t *testing.T) {
	dir := t.TempDir()
	must.OK(t, store.WriteJSON(dir, store.ComparisonFile, comparison()))
	read, err := store.ReadJSON[metrics.Comparison](dir, store.ComparisonFile)
	if diff := cmp.Diff(comparison(), read); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
