package report

import (
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

// mostAdvised is how many engines the opening picture shows.
const mostAdvised = 8

func (p runPage) Answer() []string  { return answer(p.Results) }
func (p runPage) Caveats() []string { return caveats(p.Results) }

func (p runPage) Rules() string { return rules(p.Results) }

// Pasted is the advice that the answer names, if it has lines to paste.
func (p runPage) Pasted() *metrics.Advice { return pasted(p.Results) }

// An advisedTable is a part of the ranking.
type advisedTable struct {
	runPage
	Rows []metrics.Advice
}

// Advised gives the ranks from one index up to another, or with -1 to the end.
func (p runPage) Advised(from, to int) advisedTable {
	rows := p.AdviceAt(p.RankedAt)
	if to < 0 || to > len(rows) {
		to = len(rows)
	}
	return advisedTable{p, rows[min(from, to):to]}
}

// Flag is the text that runs an engine at its advised setting.
func (p runPage) Flag(a metrics.Advice) string {
	spec := p.EngineOf(a.Engine).Spec
	switch {
	case spec == "":
		return ""
	case p.Options.Deploy != "":
		return engineFlag(spec, a.Setting) + " --deploy " + plain.Word(p.Options.Deploy)
	}
	return engineFlag(spec, a.Setting)
}

// ConditionsGrid sets the engines against the conditions. It is nil for a run with one.
func (p runPage) ConditionsGrid() *grid {
	if len(p.Conditions) < 2 {
		return nil
	}
	g := &grid{Corner: "Engine"}
	for _, c := range p.Conditions {
		g.Columns = append(g.Columns, heading{c.Name, conditionMeaning(c)})
	}
	for _, a := range p.AdviceAt(p.RankedAt) {
		row := gridRow{heading: heading{a.Engine, "setting " + setting(a.Setting)}}
		for _, c := range a.Conditions {
			alarms := number(c.FalseAlarmsPerHour) + " false alarms/h"
			f := figure{Value: alarms}
			if c.MissRate != nil {
				f = figure{Value: percent(*c.MissRate), Remarks: []string{percentRange(*c.MissRateInterval), alarms}, Bar: newBar(*c.MissRate, *c.MissRateInterval)}
			}
			row.Cells = append(row.Cells, f)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// TargetsGrid has the advice for every target. It is nil when no other target has other advice.
func (p runPage) TargetsGrid() *grid {
	if !slices.ContainsFunc(p.Advice, func(a metrics.Advice) bool { return a.Setting != p.AdviceFor(a.Engine).Setting }) {
		return nil
	}
	g := &grid{Corner: "Engine"}
	for _, target := range p.Options.Targets {
		g.Columns = append(g.Columns, heading{Name: "At most " + alarmRate(target)})
	}
	for _, label := range byRank(p.Results) {
		row := gridRow{heading: heading{Name: label}}
		for _, a := range p.Advice {
			if a.Engine != label {
				continue
			}
			f := figure{Value: "setting " + setting(a.Setting), Remarks: []string{fmt.Sprintf("up to %s per hour, %s", number(a.FalseAlarmsUpper), assurance(a))}}
			if a.MissRate != nil {
				f.Remarks = slices.Insert(f.Remarks, 0, fmt.Sprintf("%s missed (%s)", percent(*a.MissRate), percentRange(*a.MissRateInterval)))
			}
			row.Cells = append(row.Cells, f)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// adviceChart is the picture of the answer. An engine that is over the target would look better than it is, so it is left out unless all are.
func adviceChart(r *metrics.Results) []chart {
	ranked := r.AdviceAt(r.RankedAt)
	var rows []missRow
	for i, a := range ranked[:min(len(ranked), mostAdvised)] {
		if a.MissRate != nil && a.OverTarget == ranked[0].OverTarget {
			rows = append(rows, missRow{a.Engine, i, *a.MissRate, a.MissRateInterval})
		}
	}
	remark := "Each is at its advised setting, and further left is better.\nThe bar is where the true figure plausibly lies (95% interval)."
	if len(rows) < len(ranked) {
		remark += fmt.Sprintf(" These are the best %d of %d.", len(rows), len(ranked))
	}
	return missChart("advice", "", fmt.Sprintf("How often each engine misses “%s”", r.Keyword), remark, rows)
}
