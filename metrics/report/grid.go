package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A grid is a table that takes the advised settings apart.
type grid struct {
	Title   string
	Corner  string
	Columns []heading
	Rows    []gridRow
}

type heading struct{ Name, Remark string }

type gridRow struct {
	heading
	Cells []figure
}

// A figure is a value with what is needed to judge it. The zero value is an empty cell.
type figure struct {
	Value   string
	Remarks []string
	Bar     *bar
	// Faint marks a value that rests on too few clips to stand out.
	Faint bool
}

// A bar shows a share and its interval, in percent of its length.
type bar struct{ At, Low, Width string }

func newBar(rate float64, in stats.Interval) *bar {
	hundredths := func(v float64) string { return fmt.Sprintf("%.1f", 100*v) }
	return &bar{hundredths(rate), hundredths(in.Low), hundredths(in.High - in.Low)}
}

const (
	// A share of fewer than fewClips is shown as a count, since "100%" of one clip misleads.
	fewClips = 10
	// A table has at most mostGroups rows, and a condition at most mostColumns such tables.
	mostGroups  = 20
	mostColumns = 16
)

func shareFigure(s metrics.Share) figure {
	counts := fmt.Sprintf("%d of %d", s.Count, s.Total)
	if s.Total < fewClips {
		return figure{Value: counts, Remarks: []string{percentRange(s.Interval)}, Faint: true}
	}
	return figure{Value: percent(s.Rate), Remarks: []string{counts, percentRange(s.Interval)}, Bar: newBar(s.Rate, s.Interval)}
}

func settingRemark(d *metrics.Detail) string {
	if !d.WithinTarget {
		return "setting " + setting(d.Setting) + ", over the target"
	}
	return "setting " + setting(d.Setting)
}

func (p runPage) detailed(condition string) []metrics.Curve {
	return slices.DeleteFunc(plottedCurves(p.Results, condition), func(c metrics.Curve) bool { return c.Detail == nil })
}

// byGroup has a row for each group of clips and a column for each engine. It is nil without groups.
func (p runPage) byGroup(title, corner, condition string, groups func(*metrics.Detail) []metrics.Share) []grid {
	curves := p.detailed(condition)
	if len(curves) == 0 || len(groups(curves[0].Detail)) == 0 {
		return nil
	}
	// Every engine heard the same clips. Keeping the largest groups, rather than the worst, picks none for its luck.
	all := groups(curves[0].Detail)
	kept := all
	if len(all) > mostGroups {
		kept = slices.SortedStableFunc(slices.Values(all), func(a, b metrics.Share) int { return cmp.Compare(b.Total, a.Total) })[:mostGroups-1]
	}
	g := grid{Title: title, Corner: corner}
	rowOf := map[string]int{}
	for i, s := range kept {
		rowOf[s.Name] = i
		g.Rows = append(g.Rows, gridRow{heading: heading{Name: cmp.Or(s.Name, "(no value)")}})
	}
	if rest := len(all) - len(kept); rest > 0 {
		g.Rows = append(g.Rows, gridRow{heading: heading{fmt.Sprintf("%d others, together", rest), "each is in " + store.ResultsFile}})
	}
	for _, c := range curves {
		g.Columns = append(g.Columns, heading{c.Engine, settingRemark(c.Detail)})
		sums := make([]metrics.Share, len(kept)+1)
		for _, s := range groups(c.Detail) {
			i, ok := rowOf[s.Name]
			if !ok {
				i = len(kept)
			}
			sums[i].Count += s.Count
			sums[i].Total += s.Total
		}
		for i := range g.Rows {
			var f figure
			if sums[i].Total > 0 {
				f = shareFigure(metrics.NewShare("", sums[i].Count, sums[i].Total))
			}
			g.Rows[i].Cells = append(g.Rows[i].Cells, f)
		}
	}
	return []grid{g}
}

func (p runPage) Scenes() (grids []grid) {
	for _, c := range p.Conditions {
		grids = append(grids, p.byGroup(c.Name, "Scene", c.Name, func(d *metrics.Detail) []metrics.Share { return d.MissesByScene })...)
	}
	return grids
}

func missesByColumn(d *metrics.Detail) []metrics.Breakdown { return d.MissesByColumn }

// acceptedByColumn leaves out the phrases, where they have a section of their own.
func acceptedByColumn(d *metrics.Detail) []metrics.Breakdown {
	return slices.DeleteFunc(slices.Clone(d.AcceptedByColumn), func(b metrics.Breakdown) bool {
		return b.Column == dataset.PhraseColumn && len(d.AcceptedByPhrase) > 0
	})
}

// breakdowns gives those of the first curve. Every curve has the same columns.
func (p runPage) breakdowns(of func(*metrics.Detail) []metrics.Breakdown) []metrics.Breakdown {
	if c := find(p.Curves, func(c metrics.Curve) bool { return c.Detail != nil }); c.Detail != nil {
		return of(c.Detail)
	}
	return nil
}

func (p runPage) ColumnsLeftOut() int { return max(0, len(p.breakdowns(missesByColumn))-mostColumns) }

func (p runPage) Columns() []grid { return p.byColumn(missesByColumn) }

func (p runPage) NearMissColumns() []grid { return p.byColumn(acceptedByColumn) }

func (p runPage) byColumn(of func(*metrics.Detail) []metrics.Breakdown) (grids []grid) {
	all := p.breakdowns(of)
	for _, column := range all[:min(len(all), mostColumns)] {
		for _, c := range p.Conditions {
			grids = append(grids, p.byGroup(column.Column+", "+c.Name, column.Column, c.Name, func(d *metrics.Detail) []metrics.Share {
				return find(of(d), func(b metrics.Breakdown) bool { return b.Column == column.Column }).Groups
			})...)
		}
	}
	return grids
}

// Datasets pairs figures and columns by name, since a setting that a targeted sweep stopped has heard only a part of each dataset, or none.
func (p runPage) Datasets() (grids []grid) {
	for _, condition := range p.Conditions {
		curves, heard := p.detailed(condition.Name), map[string]float64{}
		for _, c := range curves {
			for _, a := range c.Detail.FalseAlarmsByDataset {
				heard[a.Dataset] = max(heard[a.Dataset], a.Seconds)
			}
		}
		if len(heard) == 0 {
			continue
		}
		g := grid{Title: condition.Name, Corner: "Engine"}
		for _, name := range slices.Sorted(maps.Keys(heard)) {
			g.Columns = append(g.Columns, heading{name, length(heard[name])})
		}
		for _, c := range curves {
			row := gridRow{heading: heading{c.Engine, settingRemark(c.Detail)}}
			for _, column := range g.Columns {
				a := find(c.Detail.FalseAlarmsByDataset, func(a metrics.Alarms) bool { return a.Dataset == column.Name })
				row.Cells = append(row.Cells, alarmsFigure(a, pointAt(c, c.Detail.Setting).StoppedAt > 0))
			}
			g.Rows = append(g.Rows, row)
		}
		grids = append(grids, g)
	}
	return grids
}

func alarmsFigure(a metrics.Alarms, stopped bool) figure {
	if a.Seconds == 0 {
		return figure{Value: "not heard", Faint: true}
	}
	f := figure{Value: fmt.Sprint(a.Count), Remarks: []string{fmt.Sprintf("%s per hour (%s–%s)", number(a.PerHour), number(a.Interval.Low), number(a.Interval.High))}}
	if stopped {
		f.Remarks = append(f.Remarks, "stopped after "+length(a.Seconds))
	}
	return f
}

// byCondition has a row for each engine and a column for each condition. It is nil when every cell is empty.
func (p runPage) byCondition(cell func(*metrics.Detail) figure) *grid {
	if len(p.Conditions) == 0 {
		return nil
	}
	g, filled := &grid{Corner: "Engine"}, false
	for _, c := range p.Conditions {
		g.Columns = append(g.Columns, heading{Name: c.Name})
	}
	for _, first := range p.detailed(p.Conditions[0].Name) {
		row := gridRow{heading{Name: first.Engine}, make([]figure, len(p.Conditions))}
		for i, c := range p.Conditions {
			if d := p.CurveOf(first.Engine, c.Name).Detail; d != nil {
				if f := cell(d); f.Value != "" {
					f.Remarks = append(f.Remarks, settingRemark(d))
					row.Cells[i], filled = f, true
				}
			}
		}
		g.Rows = append(g.Rows, row)
	}
	if !filled {
		return nil
	}
	return g
}

func (p runPage) Delays() *grid {
	return p.byCondition(func(d *metrics.Detail) figure {
		if d.Delay == nil {
			return figure{}
		}
		spread := fmt.Sprintf("%s to %s, %s", seconds(d.Delay.P10), seconds(d.Delay.P90), count(d.Delay.Hits, "hit"))
		return figure{Value: seconds(d.Delay.Median), Remarks: []string{spread}, Faint: d.Delay.Hits < fewClips}
	})
}

func (p runPage) NearMisses() *grid {
	return p.byCondition(func(d *metrics.Detail) figure {
		if d.NegativesAccepted == nil {
			return figure{}
		}
		return shareFigure(*d.NegativesAccepted)
	})
}
