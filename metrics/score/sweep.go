package score

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A sweep is one engine's settings that can be advised, from the least to the most sensitive.
type sweep []trial

// A trial is one setting in every condition.
type trial struct {
	setting float64
	cells   []cell
}

// A cell is one setting in one condition.
type cell struct {
	metrics.Point
	// inferred is true when the false alarms are borrowed from a more sensitive setting.
	inferred   bool
	dispersion float64
	// misses are by speaker, and sources are the false alarms' sources. Both are nil until the outcomes have been read.
	misses  []float64
	sources map[source]int
}

func (c cell) alarms() stats.Alarms {
	return stats.Alarms{Count: c.FalseAlarms, Hours: c.BackgroundSeconds / 3600, Dispersion: c.dispersion}
}

// whole reports whether the setting heard all the background.
func (c cell) whole() bool { return !c.inferred && c.StoppedAt == 0 }

// newSweep takes one engine's curve in each condition. It leaves out a setting that some curve lacks.
func newSweep(label string, curves []metrics.Curve) (s sweep, err error) {
	order := sensitivityOrder(curves)
	var settings []float64
	for _, p := range curves[0].Points {
		settings = append(settings, p.Setting)
	}
	for _, p := range curves[0].NotStarted {
		settings = append(settings, p.Setting)
	}
	slices.SortFunc(settings, order)
	for _, setting := range settings {
		t := trial{setting: setting}
		for _, curve := range curves {
			if c, ok := cellOf(curve, setting, order); ok {
				t.cells = append(t.cells, c)
			}
		}
		if len(t.cells) == len(curves) {
			s = append(s, t)
		}
	}
	if len(s) == 0 {
		return nil, fmt.Errorf("%s is damaged: %s has no setting in every condition. Run its bench command again", store.ResultsFile, label)
	}
	return s, nil
}

// sensitivityOrder compares two settings as a curve lists them, the less sensitive first.
func sensitivityOrder(curves []metrics.Curve) func(a, b float64) int {
	direction := 1
	for _, c := range curves {
		switch {
		case len(c.Points) > 1:
			return directed(cmp.Compare(c.Points[1].Setting, c.Points[0].Setting))
		case len(c.NotStarted) > 1:
			return directed(cmp.Compare(c.NotStarted[1].Setting, c.NotStarted[0].Setting))
		case len(c.NotStarted) == 1 && len(c.Points) == 1:
			direction = cmp.Compare(c.Points[0].Setting, c.NotStarted[0].Setting)
		}
	}
	return directed(direction)
}

func directed(direction int) func(a, b float64) int {
	return func(a, b float64) int { return direction * cmp.Compare(a, b) }
}

// cellOf gives a setting that a targeted sweep did not start the false alarms of the next more sensitive one, which has no fewer.
func cellOf(curve metrics.Curve, setting float64, order func(a, b float64) int) (cell, bool) {
	next := slices.IndexFunc(curve.Points, func(p metrics.Point) bool { return order(p.Setting, setting) >= 0 })
	if next < 0 {
		return cell{}, false
	}
	c := cell{Point: curve.Points[next]}
	if c.Setting == setting {
		return c, true
	}
	i := slices.IndexFunc(curve.NotStarted, func(p metrics.NotStarted) bool { return p.Setting == setting })
	if i < 0 {
		return cell{}, false
	}
	c.Setting = setting
	c.Hits = curve.NotStarted[i].Hits
	c.Misses = curve.NotStarted[i].Misses
	c.NegativesAccepted = nil
	c.inferred = true
	return c, true
}

// upper is the bound on false alarms in the worst condition.
func (t trial) upper() (bound float64) {
	for _, c := range t.cells {
		bound = max(bound, c.alarms().Upper())
	}
	return bound
}

// worst is the cell with the highest rate of false alarms.
func (t trial) worst() cell {
	return slices.MaxFunc(t.cells, func(a, b cell) int { return cmp.Compare(a.FalseAlarmsPerHour, b.FalseAlarmsPerHour) })
}

// missed is the number of misses in all conditions together.
func (t trial) missed() (n int) {
	for _, c := range t.cells {
		n += c.Misses
	}
	return n
}

// choose is the rule of advice: the most sensitive setting whose bound is within the target in every
// condition. Failing that, it is the most sensitive of those with the fewest false alarms in their worst condition.
func (s sweep) choose(target float64) (chosen int, assured bool) {
	chosen = len(s) - 1
	for i, t := range slices.Backward(s) {
		if t.upper() <= target {
			return i, true
		}
		if t.worst().FalseAlarmsPerHour < s[chosen].worst().FalseAlarmsPerHour {
			chosen = i
		}
	}
	return chosen, false
}

// overTarget reports whether the false alarms are too many for bad luck. The first one beyond the target never is.
func (t trial) overTarget(target float64) bool {
	return slices.ContainsFunc(t.cells, func(c cell) bool {
		a := c.alarms()
		return float64(a.Count-1) > target*a.Hours && stats.Poisson(a.Count, a.Hours).Low > target
	})
}
