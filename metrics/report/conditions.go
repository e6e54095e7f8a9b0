package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
)

// noRoomNote is empty for a run that has heard a room, simulated or real.
func noRoomNote(r *metrics.Results) string {
	inRoom := func(c metrics.Condition) bool { return effect.Uses(effect.Condition(c.Name)).Rooms }
	if len(r.Curves) == 0 || r.Options.Room != "" || slices.ContainsFunc(r.Conditions, inRoom) {
		return ""
	}
	return "No condition has a room, so this run cannot tell how an engine hears from across one, which is usually far worse: add --condition home."
}

// A groupRate gives an engine's miss rate in one row of a chart, if it has one.
type groupRate func(engine string, row int) (metrics.Share, bool)

// groupChart has a row for each group of clips, in which the engines' markers stand side by side.
func groupChart(r *metrics.Results, ch chart, rows []string, rate groupRate) []chart {
	engines := plotted(r)
	var marks []plot.Plotter
	for n, label := range engines {
		shift := 0.7 * (0.5 - (float64(n)+0.5)/float64(len(engines)))
		for row := range rows {
			if s, ok := rate(label, row); ok {
				marks = append(marks, mark{engine: engineIndex(r, label), at: plotter.XY{X: s.Rate, Y: shift - float64(row)}, x: &s.Interval})
			}
		}
		ch.Legend = append(ch.Legend, legendEntry{Label: label, engine: engineIndex(r, label)})
	}
	if len(marks) == 0 {
		return nil
	}
	ch.height = 50 + vg.Length(min(len(rows), 12)*(16+8*len(engines)))
	ch.plot = func() *plot.Plot {
		p := newPlot()
		p.Add(marks...)
		rowAxis(&p.Y, rows)
		missRateAxis(&p.X)
		// The lines between the rows show which markers belong together.
		for row := 1; row < len(rows); row++ {
			p.Add(divider(0.5 - float64(row)))
		}
		return p
	}
	return []chart{ch}
}

// conditionsChart sets the engines against the conditions.
func conditionsChart(r *metrics.Results) []chart {
	if len(r.Conditions) < 2 {
		return nil
	}
	var rows []string
	for _, c := range r.Conditions {
		rows = append(rows, c.Name)
	}
	ch := chart{kind: "conditions", Title: fmt.Sprintf("“%s”: misses in each condition", r.Keyword), Remark: advisedRemark}
	return groupChart(r, ch, rows, func(engine string, row int) (metrics.Share, bool) {
		forecasts := r.AdviceFor(engine).Conditions
		if row >= len(forecasts) || forecasts[row].MissRate == nil {
			return metrics.Share{}, false
		}
		return metrics.Share{Rate: *forecasts[row].MissRate, Interval: *forecasts[row].MissRateInterval}, true
	})
}

// clarityChart is of the first condition with rooms. One band alone shows no trend.
func clarityChart(r *metrics.Results) []chart {
	first := find(r.Curves, func(c metrics.Curve) bool { return c.Detail != nil && len(c.Detail.MissesByClarity) > 1 })
	if first.Detail == nil {
		return nil
	}
	var rows []string
	for _, band := range first.Detail.MissesByClarity {
		rows = append(rows, band.Name)
	}
	ch := chart{kind: "clarity", Title: fmt.Sprintf("“%s”, %s: misses by the room's clarity", r.Keyword, first.Condition), Remark: advisedRemark}
	return groupChart(r, ch, rows, func(engine string, row int) (metrics.Share, bool) {
		d := r.CurveOf(engine, first.Condition).Detail
		if d == nil || row >= len(d.MissesByClarity) {
			return metrics.Share{}, false
		}
		return d.MissesByClarity[row], true
	})
}

// Clarities has a table for each condition with rooms.
func (p runPage) Clarities() (grids []grid) {
	for _, c := range p.Conditions {
		grids = append(grids, p.byGroup(c.Name, "Clarity (C50)", c.Name, func(d *metrics.Detail) []metrics.Share { return d.MissesByClarity })...)
	}
	return grids
}
