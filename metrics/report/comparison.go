package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

// ComparisonTable writes a comparison for a terminal. Its last line is the verdict.
func ComparisonTable(w io.Writer, c *metrics.Comparison) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s → %s, at %s\n", plain.Text(c.Old), plain.Text(c.New), alarmRate(c.Target))
	if len(c.Pairs) > 0 {
		pairTable(&b, c.Pairs)
	}
	for _, p := range c.Pairs {
		if clips := changedKeywords(p) + changedNegatives(p); clips != "" {
			fmt.Fprintf(&b, "\n%s, %s\n%s", pairLabel(p), plain.Text(p.Condition), clips)
		}
	}
	if len(c.Costs) > 0 {
		costChangeTable(&b, c.Costs)
	}
	b.WriteString("\n")
	for _, m := range c.Missing {
		fmt.Fprintf(&b, "MISSING: %s: %s\n", plain.Text(m.Name()), plain.Text(m.Reason))
	}
	writeSentences(&b, c.Notes)
	if err := c.Failure(); err != nil {
		fmt.Fprintf(&b, "FAIL: %v\n", err)
	} else {
		b.WriteString("PASS: no significant regression\n")
	}
	_, err := b.WriteTo(w)
	return err
}

// pairTable has columns for near misses only if some were compared.
func pairTable(b *bytes.Buffer, pairs []metrics.Pair) {
	withNegatives := slices.ContainsFunc(pairs, func(p metrics.Pair) bool { return p.Negatives != nil })
	header := []string{"ENGINE", "CONDITION", "SETTING", "MISSES", "ADJUSTED P", "FALSE ALARMS", "ADJUSTED P"}
	if withNegatives {
		header = append(header, "NEAR MISSES ACCEPTED", "ADJUSTED P")
	}
	rows := [][]string{append(header, "VERDICT")}
	for _, p := range pairs {
		row := []string{
			pairLabel(p), p.Condition, setting(p.Old.Setting) + " → " + setting(p.New.Setting),
			fmt.Sprintf("%d → %d of %d", p.Old.Misses, p.New.Misses, p.New.Hits+p.New.Misses), probability(p.Misses.Adjusted),
			fmt.Sprintf("%d → %d", p.Old.FalseAlarms, p.New.FalseAlarms), probability(p.FalseAlarms.Adjusted),
		}
		if n := p.Negatives; n != nil {
			row = append(row, fmt.Sprintf("%d → %d of %d", p.Old.Accepted(), p.New.Accepted(), n.Clips), probability(n.Adjusted))
		} else if withNegatives {
			row = append(row, "-", "-")
		}
		rows = append(rows, append(row, pairVerdict(p)))
	}
	b.WriteString("\n")
	writeRows(b, rows)
	b.WriteString("Each p is how likely a change this bad is by chance, with Holm's correction. At 0.05 or less it is a regression.\n")
}

func costChangeTable(b *bytes.Buffer, costs []metrics.CostChange) {
	rows := [][]string{{"ENGINE", "COST", "OLD", "NEW", "LIMIT", "VERDICT"}}
	for _, cost := range costs {
		name, show := costFigure(cost)
		verdict := "ok"
		if cost.Regressed {
			verdict = "COSTS MORE"
		}
		rows = append(rows, []string{cost.Engine, name, show(cost.Old), show(cost.New), show(cost.Limit), verdict})
	}
	b.WriteString("\n")
	writeRows(b, rows)
}

func pairLabel(p metrics.Pair) string {
	label := plain.Text(p.Engine)
	if p.NewEngine != "" {
		label += " → " + plain.Text(p.NewEngine)
	}
	return metrics.CurveLabel(label, plain.Text(p.Listener))
}

func probability(p float64) string {
	if p < 0.0001 {
		return "<0.0001"
	}
	return number(p)
}

func pairVerdict(p metrics.Pair) string {
	var grown, faults []string
	if p.Misses.Regressed {
		grown = append(grown, "MISSES")
	}
	if p.FalseAlarms.Regressed {
		grown = append(grown, "FALSE ALARMS")
	}
	if p.Negatives != nil && p.Negatives.Regressed {
		grown = append(grown, "NEAR MISSES ACCEPTED")
	}
	if len(grown) > 0 {
		faults = append(faults, "MORE "+strings.Join(grown, " AND "))
	}
	if p.TargetLost {
		faults = append(faults, "TARGET NOT REACHED")
	}
	if len(faults) == 0 {
		return "ok"
	}
	return strings.Join(faults, ", ")
}

func changedKeywords(p metrics.Pair) string {
	return changedClips("newly missed", p.NewlyMissed) + changedClips("newly heard", p.NewlyHeard)
}

func changedNegatives(p metrics.Pair) string {
	if p.Negatives == nil {
		return ""
	}
	return changedClips("of near misses newly accepted", p.Negatives.NewlyAccepted) + changedClips("of near misses newly rejected", p.Negatives.NewlyRejected)
}

func changedClips(title string, files []string) string {
	const shown = 20
	if len(files) == 0 {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "  %s %s:\n", count(len(files), "clip"), title)
	for _, file := range files[:min(shown, len(files))] {
		fmt.Fprintf(&b, "    %s\n", plain.Text(file))
	}
	if more := len(files) - shown; more > 0 {
		fmt.Fprintf(&b, "    and %d more, listed in the JSON\n", more)
	}
	return b.String()
}

// costFigure names a figure and says how to show its values.
func costFigure(c metrics.CostChange) (string, func(float64) string) {
	switch c.Figure {
	case "engine_memory_bytes":
		return "engine memory", func(v float64) string { return megabytes(int64(v)) }
	case "real_time_factor":
		return "real-time factor", number
	}
	return plain.Text(c.Figure), number
}

// ComparisonJUnit writes a comparison as CI servers read it: a case for each test and cost,
// and a failed one for each target that is lost and each thing that is missing.
func ComparisonJUnit(w io.Writer, c *metrics.Comparison) error {
	var doc junitSuites
	s := &doc.Suite
	s.Name, s.Timestamp = "piwwbench compare", time.Now().UTC().Format(junitTime)
	add := func(class, name string, failed bool, message, detail string) {
		test := junitCase{Name: name, Class: "piwwbench.compare." + class, File: plain.Text(c.New), Seconds: "0"}
		if failed {
			test.Failure = &junitFault{message, detail}
			s.Failures++
		}
		s.Tests, s.Cases = s.Tests+1, append(s.Cases, test)
	}
	for _, p := range c.Pairs {
		name := fmt.Sprintf("%s (%s)", pairLabel(p), plain.Text(p.Condition))
		change := func(what string, from, to int, t metrics.Test) string {
			return fmt.Sprintf("%s went from %d at setting %s to %d at %s (adjusted p %s)", what, from, setting(p.Old.Setting), to, setting(p.New.Setting), probability(t.Adjusted))
		}
		add("accuracy", name+": misses", p.Misses.Regressed, change("misses", p.Old.Misses, p.New.Misses, p.Misses), changedKeywords(p))
		add("accuracy", name+": false alarms", p.FalseAlarms.Regressed, change("false alarms", p.Old.FalseAlarms, p.New.FalseAlarms, p.FalseAlarms), "")
		if n := p.Negatives; n != nil {
			add("accuracy", name+": near misses", n.Regressed, change("accepted near misses", p.Old.Accepted(), p.New.Accepted(), n.Test), changedNegatives(p))
		}
		if p.TargetLost {
			add("accuracy", name+": target", true, fmt.Sprintf("no setting stays within %s: the fewest is %s", alarmRate(c.Target), number(p.New.FalseAlarmsPerHour)), "")
		}
	}
	for _, cost := range c.Costs {
		name, show := costFigure(cost)
		add("cost", plain.Text(cost.Engine)+": "+name, cost.Regressed, fmt.Sprintf("%s went from %s to %s, over the limit of %s", name, show(cost.Old), show(cost.New), show(cost.Limit)), "")
	}
	for _, m := range c.Missing {
		what := ": runs"
		switch m.Figure {
		case metrics.FigureNegatives:
			what = ": near misses"
		case metrics.FigureCost:
			what = ": cost"
		}
		add("engines", plain.Text(m.Name())+what, true, plain.Text(m.Reason), "")
	}
	for _, note := range c.Notes {
		s.Output += plain.Text(note) + "\n"
	}
	return doc.write(w)
}
