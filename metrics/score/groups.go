package score

import (
	"maps"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

// groups counts the clips under each name, and those that an engine got wrong.
type groups map[string]*group

type group struct{ wrong, clips int }

func (g groups) add(name string, wrong bool) {
	if g[name] == nil {
		g[name] = &group{}
	}
	g[name].clips++
	if wrong {
		g[name].wrong++
	}
}

// shares puts what is left of the totals under an empty name.
func (g groups) shares(wrong, clips int) (list []metrics.Share) {
	for _, name := range slices.Sorted(maps.Keys(g)) {
		list = append(list, metrics.NewShare(name, g[name].wrong, g[name].clips))
		wrong -= g[name].wrong
		clips -= g[name].clips
	}
	if len(list) > 0 && clips > 0 {
		list = slices.Insert(list, 0, metrics.NewShare("", wrong, clips))
	}
	return list
}

// columns holds the groups of each column of a manifest.
type columns map[string]groups

func (c columns) add(cells map[string]string, wrong bool) {
	for column, value := range cells {
		if c[column] == nil {
			c[column] = groups{}
		}
		if value != "" {
			c[column].add(value, wrong)
		}
	}
}

func (c columns) breakdowns(wrong, clips int) (list []metrics.Breakdown) {
	for _, column := range slices.Sorted(maps.Keys(c)) {
		// A column with a value of its own for each clip is an identifier or a length, and groups nothing.
		if g := c[column]; len(g) > 0 && (len(g) < clips || len(g) <= 20) {
			list = append(list, metrics.Breakdown{Column: column, Groups: g.shares(wrong, clips)})
		}
	}
	return list
}

// clarityBand names the one of [metrics.ClarityBands] that a C50 lies in.
func clarityBand(decibels float64) string {
	const top, width = 10, 5
	return metrics.ClarityBands[int(min(3, max(0, math.Ceil((top-decibels)/width))))]
}
