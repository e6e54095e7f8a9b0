package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// SummaryTable writes the average across keywords for a terminal.
func SummaryTable(w io.Writer, s *metrics.Summary) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "Mean miss rate over %s, each weighing the same.\n", count(len(s.Runs), "keyword"))
	for _, condition := range s.Conditions {
		fmt.Fprintf(&b, "\n%s, ranked at %s\n", plain.Text(condition), alarmRate(s.RankedAt))
		averagesTable(&b, s, condition)
	}
	b.WriteString("\nEach keyword shows its miss rate and setting. An engine has a mean only where it reached the target with every keyword.\n")
	for _, warning := range summaryWarnings(s) {
		fmt.Fprintf(&b, "* %s.\n", warning)
	}
	writeSentences(&b, s.Notes)
	_, err := b.WriteTo(w)
	return err
}

func averagesTable(b *bytes.Buffer, s *metrics.Summary, condition string) {
	rows := [][]string{{"RANK", "ENGINE", "TARGET/H", "MEAN", "95% INTERVAL"}}
	for _, run := range s.Runs {
		rows[0] = append(rows[0], strconv.Quote(run.Keyword))
	}
	for _, a := range s.AveragesIn(condition) {
		first := []string{place(a.Rank), a.Engine}
		for _, m := range a.Means {
			mean := []string{"-", "-"}
			if m.MissRate != nil {
				mean = []string{percent(*m.MissRate), percentRange(*m.Interval)}
			}
			row := slices.Concat(first, []string{starred(m.Target, m.Flagged)}, mean)
			for _, t := range m.Keywords {
				row = append(row, keywordFigure(t))
			}
			rows = append(rows, row)
			first = []string{"", ""}
		}
	}
	writeRows(b, rows)
}

func place(rank int) string {
	if rank == 0 {
		return "-"
	}
	return strconv.Itoa(rank)
}

func starred(target float64, flagged bool) string {
	if flagged {
		return fmt.Sprint(target, "*")
	}
	return fmt.Sprint(target)
}

func keywordFigure(t *metrics.Target) string {
	switch {
	case t == nil:
		return "not run"
	case !t.Reached():
		return "not reached"
	}
	return percent(*t.MissRate) + " at " + setting(*t.Setting)
}

// summaryWarnings are the same for every average.
func summaryWarnings(s *metrics.Summary) []string {
	if len(s.Averages) == 0 {
		return nil
	}
	shortest := s.Runs[0]
	for _, run := range s.Runs {
		if run.BackgroundSeconds < shortest.BackgroundSeconds {
			shortest = run
		}
	}
	var warnings []string
	for _, m := range s.Averages[0].Means {
		if m.Flagged {
			warnings = append(warnings, fmt.Sprintf("%q has %s of background, which cannot show %g false alarms per hour: that takes %.3g hours",
				shortest.Keyword, length(shortest.BackgroundSeconds), m.Target, 3/m.Target))
		}
	}
	return warnings
}

// WriteSummary writes a summary as JSON, as CSV, as a page and as plots into a
// folder, which it makes if need be. It refuses a folder with another kind of page.
func WriteSummary(dir string, s *metrics.Summary) error {
	for _, name := range []string{store.ResultsFile, store.ProfileFile, store.CheckFile, store.PageFile} {
		if store.Exists(dir, name) && (name != store.PageFile || !store.Exists(dir, store.SummaryFile)) {
			return fmt.Errorf("%s holds a %s that is not a summary's: choose another folder for the summary", dir, name)
		}
	}
	var ours []string
	if old, err := store.ReadJSON[metrics.Summary](dir, store.SummaryFile); err == nil {
		ours = summaryFiles(old)
	}
	files := summaryFiles(s)
	if err := store.CheckReplaceable(dir, files, ours); err != nil {
		return err
	}
	removeStale(dir, ours, files)
	page := summaryPage{s, summaryCharts(s)}
	if err := store.WriteJSON(dir, store.SummaryFile, s); err != nil {
		return err
	}
	if err := store.Write(dir, summaryTableFile, func(w io.Writer) error { return summaryCSV(w, s) }); err != nil {
		return err
	}
	if err := writePage(dir, "summary.html", page); err != nil {
		return err
	}
	return writePlots(dir, page.Charts)
}

type summaryPage struct {
	*metrics.Summary
	Charts []chart
}

// summaryCSV has a row for each mean, with an empty keyword, and then one for each of its keywords.
func summaryCSV(w io.Writer, s *metrics.Summary) error {
	rows := [][]string{{"engine", "condition", "target", "keyword", "status", "miss_rate", "miss_rate_low", "miss_rate_high", "setting", "flagged"}}
	decimal := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	for _, a := range s.Averages {
		for _, m := range a.Means {
			add := func(keyword, status string, rate *float64, in *stats.Interval, chosen string, flagged bool) {
				row := []string{cell(a.Engine), cell(a.Condition), decimal(m.Target), cell(keyword), status, "", "", "", chosen, strconv.FormatBool(flagged)}
				if rate != nil {
					copy(row[5:], []string{decimal(*rate), decimal(in.Low), decimal(in.High)})
				}
				rows = append(rows, row)
			}
			if m.MissRate == nil {
				add("", "no mean", nil, nil, "", m.Flagged)
			} else {
				add("", "mean", m.MissRate, m.Interval, "", m.Flagged)
			}
			for i, t := range m.Keywords {
				if t == nil || !t.Reached() {
					add(s.Runs[i].Keyword, keywordFigure(t), nil, nil, "", t != nil && t.Flagged)
				} else {
					add(s.Runs[i].Keyword, "reached", t.MissRate, t.MissRateInterval, setting(*t.Setting), t.Flagged)
				}
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// cell keeps a spreadsheet from taking text for a formula.
func cell(text string) string { return plain.Cell(plain.Text(text)) }
