package report

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// falseAlarmAxis is the same in every plot of a run. It shows at least one
// point of every curve, and otherwise stops before hopeless settings squeeze
// the useful ones.
func falseAlarmAxis(a *plot.Axis, r *metrics.Results) {
	knee := math.Pow(10, math.Floor(math.Log10(slices.Min(r.Options.Targets))))
	reach := max(100*slices.Max(r.Options.Targets), 10*3600/r.Corpus.BackgroundSeconds)
	shown := plotted(r)
	for _, c := range r.Curves {
		if !slices.Contains(shown, c.Engine) {
			continue
		}
		least := math.Inf(1)
		for _, p := range c.Points {
			least = min(least, p.FalseAlarmsPerHour)
		}
		reach = max(reach, 2*least)
	}
	ticks := plot.ConstantTicks{{Value: 0, Label: "0"}}
	for v := knee; v < 9.99*reach; v *= 10 {
		ticks = append(ticks, plot.Tick{Value: v, Label: number(v)})
	}
	a.Label.Text, a.Min, a.Max, a.Scale, a.Tick.Marker = "False alarms per hour", 0, ticks[len(ticks)-1].Value, logFromZero(knee/2), ticks
}

// rocPlot draws the curves of one condition.
func rocPlot(r *metrics.Results, condition string) *plot.Plot {
	p := newPlot()
	falseAlarmAxis(&p.X, r)
	edge := p.X.Max
	var bands, lines, marks []plot.Plotter
	for _, target := range r.Options.Targets {
		lines = append(lines, &plotter.Line{
			XYs:       plotter.XYs{{X: target, Y: 0}, {X: target, Y: 1}},
			LineStyle: draw.LineStyle{Color: color.Gray{120}, Width: 0.7, Dashes: []vg.Length{1, 2}},
		})
	}
	for _, c := range plottedCurves(r, condition) {
		// The step to a point past the edge would be drawn at the edge, where it is not.
		shown := slices.DeleteFunc(slices.Clone(c.Points), func(p metrics.Point) bool { return p.FalseAlarmsPerHour > edge })
		if len(shown) == 0 {
			continue
		}
		engine := engineIndex(r, c.Engine)
		best := frontier(shown)
		line, glyph := styleOf(engine)
		glyph.Radius = 2.9

		low := steps(best, edge, func(p metrics.Point) float64 { return p.MissRateInterval.Low })
		high := steps(best, edge, func(p metrics.Point) float64 { return p.MissRateInterval.High })
		slices.Reverse(high)
		tint := colours[engine%len(colours)]
		tint.A = 20
		bands = append(bands, &plotter.Polygon{XYs: []plotter.XYs{append(low, high...)}, Color: tint})

		lines = append(lines, curveLines(best, edge, line, glyph)...)
		if t := targetAt(c, r.RankedAt); t.Reached() {
			point := pointAt(c, *t.Setting)
			// A bar to the left would read as part of the curve, at rates that were not reached.
			upTo := stats.Interval{Low: point.FalseAlarmsPerHour, High: point.FalseAlarmInterval.High}
			marks = append(marks, mark{engine, plotter.XY{X: point.FalseAlarmsPerHour, Y: point.MissRate}, &upTo, &point.MissRateInterval})
		}
	}
	p.Add(slices.Concat(bands, lines, marks)...)
	missRateAxis(&p.Y)
	falseAlarmAxis(&p.X, r) // again, since adding data has moved it
	return p
}

// curveLines draws a frontier. Points from part of the background, which lie to the right of all targets, have a ring and a thin line.
func curveLines(best []metrics.Point, edge float64, line draw.LineStyle, glyph draw.GlyphStyle) (lines []plot.Plotter) {
	path := steps(best, edge, func(p metrics.Point) float64 { return p.MissRate })
	whole, partial := &plotter.Scatter{GlyphStyle: glyph}, &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: color.Gray{90}, Radius: 5, Shape: draw.RingGlyph{}}}
	for _, point := range best {
		at := plotter.XY{X: point.FalseAlarmsPerHour, Y: point.MissRate}
		if whole.XYs = append(whole.XYs, at); point.StoppedAt > 0 {
			partial.XYs = append(partial.XYs, at)
		}
	}
	if first := slices.IndexFunc(best, func(p metrics.Point) bool { return p.StoppedAt > 0 }); first >= 0 {
		faint := line
		faint.Width /= 3
		lines, path = append(lines, &plotter.Line{XYs: path[max(0, 2*first-1):], LineStyle: faint}, partial), path[:2*first]
	}
	if len(path) > 0 {
		lines = append(lines, &plotter.Line{XYs: path, LineStyle: line})
	}
	return append(lines, whole)
}

// frontier keeps the points that no other beats on both counts, by rising false alarms.
func frontier(points []metrics.Point) []metrics.Point {
	var best []metrics.Point
	for _, p := range slices.SortedFunc(slices.Values(points), func(a, b metrics.Point) int {
		return cmp.Or(cmp.Compare(a.FalseAlarmsPerHour, b.FalseAlarmsPerHour), cmp.Compare(a.MissRate, b.MissRate))
	}) {
		if len(best) == 0 || p.MissRate < best[len(best)-1].MissRate {
			best = append(best, p)
		}
	}
	return best
}

// steps joins a frontier, on to the edge, so that it reads the same as the table.
// A slope would promise points between settings that nobody measured.
func steps(points []metrics.Point, edge float64, y func(metrics.Point) float64) plotter.XYs {
	var xys plotter.XYs
	for i, p := range points {
		end := edge
		if i+1 < len(points) {
			end = points[i+1].FalseAlarmsPerHour
		}
		xys = append(xys, plotter.XY{X: p.FalseAlarmsPerHour, Y: y(p)}, plotter.XY{X: end, Y: y(p)})
	}
	return xys
}
