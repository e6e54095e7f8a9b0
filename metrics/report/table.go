package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Table writes the ranking for a terminal.
func Table(w io.Writer, r *metrics.Results) error {
	var b bytes.Buffer
	if len(r.Curves) > 0 {
		fmt.Fprintf(&b, "%q: %s.\n", r.Keyword, corpusSummary(r.Corpus))
		for _, c := range r.Conditions {
			fmt.Fprintf(&b, "\n%s, ranked at %s\n", conditionTitle(c), alarmRate(r.RankedAt))
			ranking(&b, r.CurvesIn(c.Name), r.RankedAt)
			for _, sentence := range separation(r, c.Name, plain.Text) {
				fmt.Fprintln(&b, sentence)
			}
			for _, curve := range r.CurvesIn(c.Name) {
				if sentence := tooSlow(curve); sentence != "" {
					fmt.Fprintln(&b, plain.Text(sentence))
				}
				if sentence := elsewhere(r, curve); sentence != "" {
					fmt.Fprintln(&b, plain.Text(sentence))
				}
			}
		}
		if len(r.Openings) > 0 {
			openings(&b, r)
		}
		if p := r.Profile; p != nil && len(p.Engines) > 0 {
			fmt.Fprintf(&b, "\ncost on %s\n", boardSummary(p.Board))
			costs(&b, p)
			fmt.Fprintln(&b, plain.Text(profileSummary(p)))
			costWarnings(&b, p)
		}
		b.WriteString("\n")
	}
	if warning := targetWarning(r); warning != "" {
		fmt.Fprintf(&b, "* %s.\n", warning)
	}
	if sentence := noRoomNote(r); sentence != "" {
		fmt.Fprintln(&b, sentence)
	}
	for _, e := range r.Engines {
		note(&b, e)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(&b, plain.Text(warning))
	}
	fileList(&b, "Skipped %s:", r.Corpus.Skipped, func(s dataset.Skipped) string { return s.File + ": " + s.Reason })
	fileList(&b, "Used all that is left of %s that an interruption cut:", r.Corpus.Cut, func(file string) string { return file })
	problems(&b, r.Absent, r.Failed)
	if r.Profile != nil {
		problems(&b, nil, r.Profile.Failed)
	}
	_, err := b.WriteTo(w)
	return err
}

// fileList writes the first files of a list, under a title that has a place for their number.
func fileList[T any](b *bytes.Buffer, title string, files []T, line func(T) string) {
	const shown = 10
	if len(files) == 0 {
		return
	}
	fmt.Fprintf(b, title+"\n", count(len(files), "file"))
	for _, file := range files[:min(len(files), shown)] {
		fmt.Fprintf(b, "  %s\n", plain.Text(line(file)))
	}
	if len(files) > shown {
		fmt.Fprintf(b, "  and %d more, listed in %s\n", len(files)-shown, store.ResultsFile)
	}
}

func problems(b *bytes.Buffer, absent, failed []metrics.Problem) {
	for _, p := range absent {
		fmt.Fprintf(b, "Not run: %s: %s\n", plain.Text(p.Engine), plain.Text(p.Reason))
	}
	for _, p := range failed {
		fmt.Fprintf(b, "FAILED: %s: %s\n", plain.Text(p.Engine), plain.Text(p.Reason))
	}
}

func sameAnswer(a, b metrics.Target) bool {
	return a.Reached() == b.Reached() && (!a.Reached() || *a.Setting == *b.Setting)
}

// ranking gives targets with the same answer one row. Delay and near misses, where the run has them, are in that of the ranked target.
func ranking(b *bytes.Buffer, curves []metrics.Curve, rankedAt float64) {
	var rows bytes.Buffer
	table := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "RANK\tENGINE\tTARGET/H\tMISS RATE\t95% INTERVAL\tSETTING\tFALSE ALARMS/H")
	delays := slices.ContainsFunc(curves, func(c metrics.Curve) bool { return c.Detail != nil && c.Detail.Delay != nil })
	nearMisses := slices.ContainsFunc(curves, func(c metrics.Curve) bool { return c.Detail != nil && c.Detail.NegativesAccepted != nil })
	extras := func(delay, accepted string) {
		if delays {
			fmt.Fprint(table, "\t", delay)
		}
		if nearMisses {
			fmt.Fprint(table, "\t", accepted)
		}
		fmt.Fprintln(table)
	}
	extras("DELAY", "NEAR MISSES")
	for _, c := range curves {
		first := fmt.Sprintf("%d\t%s", c.Rank, plain.Text(c.Engine))
		var targets []string
		var ranked bool
		for i, t := range c.Targets {
			targets, ranked = append(targets, starred(t.Target, t.Flagged)), ranked || t.Target == rankedAt
			if i+1 < len(c.Targets) && sameAnswer(t, c.Targets[i+1]) {
				continue
			}
			fmt.Fprintf(table, "%s\t%s\t", first, strings.Join(targets, " "))
			if t.Reached() {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s (up to %s)", percent(*t.MissRate),
					percentRange(*t.MissRateInterval), setting(*t.Setting), number(*t.FalseAlarmsPerHour), number(*t.FalseAlarmsUpper))
			} else {
				fmt.Fprint(table, "not reached\t-\t-\t-")
			}
			var delay, accepted string
			if d := c.Detail; d != nil && ranked && t.Reached() {
				if d.Delay != nil {
					delay = seconds(d.Delay.Median)
				}
				if d.TooSlow > 0 {
					delay += " (cannot keep up)"
				}
				if n := d.NegativesAccepted; n != nil {
					accepted = percent(n.Rate) + " accepted"
				}
			}
			extras(delay, accepted)
			first, targets, ranked = "\t", nil, false
		}
	}
	_ = table.Flush()
	for line := range strings.Lines(rows.String()) {
		fmt.Fprintln(b, strings.TrimRight(line, " \n"))
	}
}
