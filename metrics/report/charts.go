package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

const plotHeight = 280

// chartsOf lists the charts that a run has the data for.
func chartsOf(r *metrics.Results) []chart {
	if !hasMisses(r) || len(r.Conditions) == 0 || len(r.Options.Targets) == 0 || slices.Min(r.Options.Targets) <= 0 || r.Corpus.BackgroundSeconds <= 0 {
		return nil
	}
	var charts []chart
	for _, c := range r.Conditions {
		ch := chart{
			kind: "roc", condition: c.Name, height: plotHeight,
			Title:  fmt.Sprintf("“%s”, %s: misses against false alarms", r.Keyword, c.Name),
			Remark: "Bands are 95% intervals, and dotted verticals the targets. A large marker is the best within the target:\nthe thin bar to its right ends at the highest plausible false-alarm rate.",
			plot:   func() *plot.Plot { return rocPlot(r, c.Name) },
		}
		if r.Options.TargetedAt != nil {
			ch.Remark += "\nA ringed setting was stopped early: its rate is from the first part of the background."
		}
		for _, curve := range plottedCurves(r, c.Name) {
			ch.Legend = append(ch.Legend, legendEntry{curve.Engine, engineIndex(r, curve.Engine), true})
		}
		charts = append(charts, ch)
	}
	return slices.Concat(adviceChart(r), charts, targetCharts(r), conditionsChart(r), clarityChart(r), cpuChart(r), snrChart(r), delayChart(r))
}

const advisedRemark = "Each engine is at its advised setting. Bars are 95% intervals."

func targetRemark(target float64, flagged bool) string {
	remark := "At no more than " + alarmRate(target)
	if flagged {
		remark += " (too little background to be sure of that)"
	}
	return remark + ". Bars are 95% intervals."
}

func rankedRemark(r *metrics.Results) string {
	return targetRemark(r.RankedAt, targetAt(r.Curves[0], r.RankedAt).Flagged)
}

// A missRow is one engine in a chart of miss rates.
type missRow struct {
	label    string
	engine   int
	rate     float64
	interval *stats.Interval
}

func missChart(kind, condition, title, remark string, rows []missRow) []chart {
	if len(rows) == 0 {
		return nil
	}
	rows = rows[:min(len(rows), mostRows)]
	return []chart{{
		kind: kind, condition: condition, height: rowsHeight(len(rows)), Title: title, Remark: remark,
		plot: func() *plot.Plot {
			p := newPlot()
			var labels []string
			for i, row := range rows {
				p.Add(mark{engine: row.engine, at: plotter.XY{X: row.rate, Y: float64(-i)}, x: row.interval})
				labels = append(labels, row.label)
			}
			rowAxis(&p.Y, labels)
			missRateAxis(&p.X)
			return p
		},
	}}
}

// targetCharts draw each condition's own ranking for use outside the page, whose own table has bars.
func targetCharts(r *metrics.Results) (charts []chart) {
	for _, condition := range r.Conditions {
		var rows []missRow
		for _, c := range contenders(r, condition.Name) {
			t := targetAt(c, r.RankedAt)
			rows = append(rows, missRow{c.Engine, engineIndex(r, c.Engine), *t.MissRate, t.MissRateInterval})
		}
		charts = append(charts, missChart("misses", condition.Name, fmt.Sprintf("“%s”, %s: miss rate", r.Keyword, condition.Name), rankedRemark(r), rows)...)
	}
	return charts
}

// cpuChart leaves out an engine that is over the target.
func cpuChart(r *metrics.Results) []chart {
	ch := chart{kind: "cpu", height: plotHeight, Title: fmt.Sprintf("“%s”: misses against CPU", r.Keyword), Remark: advisedRemark}
	var marks []plot.Plotter
	low, high := math.Inf(1), 0.0
	for engine, label := range plotted(r) {
		cost, a := r.Profile.CostOf(label), r.AdviceFor(label)
		if cost == nil || !cost.Measured.HasCost() || cost.CPUPercent <= 0 || a.OverTarget {
			continue
		}
		if a.MissRate != nil {
			marks = append(marks, mark{engine: engine, at: plotter.XY{X: cost.CPUPercent, Y: *a.MissRate}, y: a.MissRateInterval})
		}
		ch.Legend = append(ch.Legend, legendEntry{Label: fmt.Sprintf("%s (%s)", label, cost.Runtime), engine: engine})
		low, high = min(low, cost.CPUPercent), max(high, cost.CPUPercent)
	}
	if len(ch.Legend) == 0 {
		return nil
	}
	ch.plot = func() *plot.Plot {
		p := newPlot()
		p.Add(marks...)
		missRateAxis(&p.Y)
		var ticks plot.ConstantTicks
		for power := math.Floor(math.Log10(low / 1.2)); power <= math.Ceil(math.Log10(high*1.2)); power++ {
			v := math.Pow(10, power)
			ticks = append(ticks, plot.Tick{Value: v, Label: number(v) + "%"}, plot.Tick{Value: 3 * v, Label: number(3*v) + "%"})
		}
		p.X.Min, p.X.Max, p.X.Scale, p.X.Tick.Marker = ticks[0].Value, ticks[len(ticks)-2].Value, plot.LogScale{}, ticks[:len(ticks)-1]
		p.X.Label.Text = "Share of one core: " + caption(boardSummary(r.Profile.Board), 44)
		return p
	}
	return []chart{ch}
}

// snrChart needs several levels of noise alone. They are evenly spaced, so that clean audio has a place among them.
func snrChart(r *metrics.Results) []chart {
	var noisy, conditions []metrics.Condition
	for _, c := range r.Conditions {
		if c.SNR != nil && effect.Uses(effect.Condition(c.Name)) == (effect.Inputs{Noise: true}) && !strings.Contains(c.Name, "+") {
			noisy = append(noisy, c)
		} else if c.Name == effect.Clean.String() {
			conditions = append(conditions, c)
		}
	}
	if len(noisy) < 2 {
		return nil
	}
	slices.SortFunc(noisy, func(a, b metrics.Condition) int { return cmp.Compare(*b.SNR, *a.SNR) })
	conditions = append(conditions, noisy...)
	ch := chart{kind: "snr", height: plotHeight, Title: fmt.Sprintf("“%s”: misses as noise rises", r.Keyword), Remark: rankedRemark(r)}
	var parts []plot.Plotter
	engines := plottedCurves(r, conditions[0].Name)
	for n, e := range engines {
		engine, before := engineIndex(r, e.Engine), len(parts)
		style, _ := styleOf(engine)
		// Engines stand side by side, so that their intervals do not hide each other.
		shift := 0.4 * ((float64(n)+0.5)/float64(len(engines)) - 0.5)
		var last *plotter.XY
		for i, c := range conditions {
			t := targetAt(r.CurveOf(e.Engine, c.Name), r.RankedAt)
			if !t.Reached() {
				last = nil
				continue
			}
			at := plotter.XY{X: float64(i) + shift, Y: *t.MissRate}
			if last != nil {
				parts = append(parts, &plotter.Line{XYs: plotter.XYs{*last, at}, LineStyle: style})
			}
			parts, last = append(parts, mark{engine: engine, at: at, y: t.MissRateInterval}), &at
		}
		if len(parts) > before {
			ch.Legend = append(ch.Legend, legendEntry{e.Engine, engine, true})
		}
	}
	if len(parts) == 0 {
		return nil
	}
	ch.plot = func() *plot.Plot {
		p := newPlot()
		p.Add(parts...)
		missRateAxis(&p.Y)
		var ticks plot.ConstantTicks
		for i, c := range conditions {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: c.Name})
			if c.SNR != nil {
				ticks[i].Label = fmt.Sprintf("%g dB", *c.SNR)
			}
		}
		p.X.Label.Text, p.X.Min, p.X.Max, p.X.Tick.Marker = "Signal-to-noise ratio (noisier to the right)", -0.3, float64(len(ticks))-0.7, ticks
		return p
	}
	return []chart{ch}
}

func delayChart(r *metrics.Results) []chart {
	condition := r.Conditions[0].Name
	var marks []plot.Plotter
	var labels []string
	low, high := 0.0, 0.1
	for _, c := range plottedCurves(r, condition) {
		if c.Detail == nil || c.Detail.Delay == nil || !c.Detail.WithinTarget {
			continue
		}
		d := c.Detail.Delay
		marks = append(marks, mark{engine: engineIndex(r, c.Engine), at: plotter.XY{X: d.Median, Y: float64(-len(labels))}, x: &stats.Interval{Low: d.P10, High: d.P90}})
		labels = append(labels, c.Engine)
		low, high = min(low, d.P10), max(high, d.P90)
	}
	if len(marks) == 0 {
		return nil
	}
	return []chart{{
		kind: "delay", height: rowsHeight(len(labels)),
		Title:  fmt.Sprintf("“%s”, %s: detection delay", r.Keyword, condition),
		Remark: fmt.Sprintf("Engines within %s. The marker is the median, and the bar holds 80%% of the hits.", alarmRate(r.RankedAt)),
		plot: func() *plot.Plot {
			p := newPlot()
			p.Add(marks...)
			rowAxis(&p.Y, labels)
			room := (high - low) / 20
			p.X.Label.Text, p.X.Min, p.X.Max, p.X.Tick.Marker = "Seconds after the end of the word", low-room, high+room, plot.TickerFunc(roundTicks)
			return p
		},
	}}
}

// roundTicks are a few multiples of a round step, so zero is always among them.
func roundTicks(low, high float64) []plot.Tick {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6 {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for i := int(math.Ceil(low / step)); float64(i)*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: float64(i) * step, Label: number(float64(i) * step)})
	}
	return ticks
}

// summaryCharts has a chart for each condition in which some engine has a mean.
func summaryCharts(s *metrics.Summary) []chart {
	var charts []chart
	var engines []string
	for _, condition := range s.Conditions {
		var rows []missRow
		var flagged bool
		for _, a := range s.AveragesIn(condition) {
			if !slices.Contains(engines, a.Engine) {
				engines = append(engines, a.Engine)
			}
			for _, m := range a.Means {
				if m.Target == s.RankedAt && m.MissRate != nil {
					rows, flagged = append(rows, missRow{a.Engine, slices.Index(engines, a.Engine), *m.MissRate, m.Interval}), m.Flagged
				}
			}
		}
		title := fmt.Sprintf("Mean miss rate over %s, %s", count(len(s.Runs), "keyword"), condition)
		charts = append(charts, missChart("mean", condition, title, targetRemark(s.RankedAt, flagged), rows)...)
	}
	return charts
}
