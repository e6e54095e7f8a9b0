package report

import (
	"cmp"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

// mostPlotted is how many engines, from the best down, a plot or a breakdown can show side by side.
const mostPlotted = 7

// targetAt, pointAt and find return a zero value for what is not there.
func targetAt(c metrics.Curve, target float64) metrics.Target {
	return find(c.Targets, func(t metrics.Target) bool { return t.Target == target })
}

func pointAt(c metrics.Curve, setting float64) metrics.Point {
	p, _ := c.PointAt(setting)
	return p
}

func find[T any](values []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(values, match); i >= 0 {
		found = values[i]
	}
	return found
}

// hasMisses is false for a run without positives, or without curves.
func hasMisses(r *metrics.Results) bool {
	return len(r.Curves) > 0 && len(r.Curves[0].Points) > 0 && r.Curves[0].Points[0].HasMissRate()
}

// byRank lists the engines, best first. Results that were stored without advice go by their curves.
func byRank(r *metrics.Results) (labels []string) {
	for _, a := range r.AdviceAt(r.RankedAt) {
		labels = append(labels, a.Engine)
	}
	for _, c := range r.Curves {
		if !slices.Contains(labels, c.Engine) {
			labels = append(labels, c.Engine)
		}
	}
	return labels
}

// plotted lists the engines that plots and breakdowns show.
func plotted(r *metrics.Results) []string {
	labels := byRank(r)
	return labels[:min(len(labels), mostPlotted)]
}

// plottedCurves gives those engines' curves in a condition.
func plottedCurves(r *metrics.Results, condition string) (curves []metrics.Curve) {
	for _, label := range plotted(r) {
		if c := r.CurveOf(label, condition); c.Engine != "" {
			curves = append(curves, c)
		}
	}
	return curves
}

// engineIndex decides an engine's colour and marker, which differ among those that are plotted.
func engineIndex(r *metrics.Results, label string) int { return max(0, slices.Index(byRank(r), label)) }

// contenders are the curves of a condition that reach the ranked target, best first.
func contenders(r *metrics.Results, condition string) []metrics.Curve {
	return slices.DeleteFunc(r.CurvesIn(condition), func(c metrics.Curve) bool { return !targetAt(c, r.RankedAt).Reached() })
}

// nearest is the point with the fewest false alarms, and of those the fewest misses.
func nearest(c metrics.Curve) metrics.Point {
	return slices.MinFunc(c.Points, func(a, b metrics.Point) int {
		return cmp.Or(cmp.Compare(a.FalseAlarmsPerHour, b.FalseAlarmsPerHour), cmp.Compare(a.MissRate, b.MissRate))
	})
}

// detailedAsAdvised is false for a run that stored the details of other settings.
func detailedAsAdvised(r *metrics.Results) bool {
	return !slices.ContainsFunc(r.Curves, func(c metrics.Curve) bool {
		return c.Detail != nil && c.Detail.Setting != r.AdviceFor(c.Engine).Setting
	})
}
