package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// mostCurves is how many a terminal shows one by one.
const mostCurves = 12

// Table writes the advice and the ranking for a terminal.
func Table(w io.Writer, r *metrics.Results) error {
	var b bytes.Buffer
	if len(r.Curves) > 0 {
		fmt.Fprintf(&b, "%q: %s.\n", r.Keyword, corpusSummary(r.Corpus))
		if sentence := rules(r); sentence != "" {
			fmt.Fprintln(&b, plain.Text(sentence))
		}
		if len(r.Advice) > 0 {
			adviceTables(&b, r)
		}
		if hasMisses(r) && len(r.Curves) <= mostCurves {
			curveTables(&b, r)
		}
		if len(r.Openings) > 0 {
			openings(&b, r)
		}
		if p := r.Profile; p != nil && len(p.Engines) > 0 {
			fmt.Fprintf(&b, "\ncost on %s\n", boardSummary(p.Board))
			costs(&b, p)
			writeSentences(&b, append([]string{profileSummary(p)}, costWarnings(p)...))
		}
		b.WriteString("\n")
	}
	writeSentences(&b, engineNotes(r.Engines))
	writeSentences(&b, r.Warnings)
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
	for _, p := range byReason(absent) {
		fmt.Fprintf(b, "Not run: %s: %s\n", plain.Text(p.Engine), plain.Text(p.Reason))
	}
	for _, p := range failed {
		fmt.Fprintf(b, "FAILED: %s: %s\n", plain.Text(p.Engine), plain.Text(p.Reason))
	}
}

func sameAnswer(a, b metrics.Target) bool {
	return a.Reached() == b.Reached() && (!a.Reached() || *a.Setting == *b.Setting)
}

func curveTables(b *bytes.Buffer, r *metrics.Results) {
	b.WriteString("\nFor comparison with published figures, each condition at its own best setting, which a device cannot match.\n")
	b.WriteString("Here “up to” is the end of a 95% interval, which is higher than the advice's 90% bound and needs more hours.\n")
	for _, c := range r.Conditions {
		fmt.Fprintf(b, "\n%s, ranked at %s\n", plain.Text(conditionTitle(c)), alarmRate(r.RankedAt))
		ranking(b, r.CurvesIn(c.Name))
	}
	if warning := targetWarning(r); warning != "" {
		fmt.Fprintf(b, "* %s.\n", warning)
	}
}

// ranking gives targets with the same answer one row.
func ranking(b *bytes.Buffer, curves []metrics.Curve) {
	rows := [][]string{{"RANK", "ENGINE", "TARGET/H", "MISS RATE", "95% INTERVAL", "SETTING", "FALSE ALARMS/H"}}
	for _, c := range curves {
		first := []string{fmt.Sprint(c.Rank), c.Engine}
		var targets []string
		for i, t := range c.Targets {
			targets = append(targets, starred(t.Target, t.Flagged))
			if i+1 < len(c.Targets) && sameAnswer(t, c.Targets[i+1]) {
				continue
			}
			rows = append(rows, slices.Concat(first, []string{strings.Join(targets, " ")}, targetCells(c, t)))
			first = []string{"", ""}
			targets = nil
		}
	}
	writeRows(b, rows)
}

// targetCells gives the nearest point for a target that none reaches.
func targetCells(c metrics.Curve, t metrics.Target) []string {
	p, remark := nearest(c), ", not reached"
	if t.Reached() {
		p, remark = pointAt(c, *t.Setting), ""
	}
	alarms := alarmsUpTo(p.FalseAlarmsPerHour, p.FalseAlarmInterval.High) + remark
	return []string{percent(p.MissRate), percentRange(p.MissRateInterval), setting(p.Setting), alarms}
}
