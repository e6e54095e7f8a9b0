// Package search decides which settings of an engine are measured, and on how much of the background.
//
// A search is a pure function of what has been measured. It is replayed from
// the start whenever more is known, so neither the number of jobs nor an
// interruption can change where it ends.
//
// It measures all that two answers need. The advice is one setting for all conditions,
// which false alarms alone decide, so settings are added by false alarms alone.
// A curve's target is the fewest misses within a rate, in one condition.
package search

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A Cell is one setting in one condition, by its number.
type Cell struct {
	Condition int
	Setting   float64
}

// NoLimit is the limit of a cell that hears the whole background.
const NoLimit = math.MaxInt

// Evidence is what has been measured. Each method reports false until it can answer.
type Evidence interface {
	Misses(Cell) (int, bool)
	// Alarms are those of the whole background. Once they are known to be over the limit, any count above that will do.
	Alarms(c Cell, limit int) (stats.Alarms, bool)
}

// A Search is over one engine.
type Search struct {
	// Settings run from least to most sensitive, although an engine need not behave so.
	Settings   []float64
	Conditions int
	// Targets ascend. Allowed is the most false alarms in the background that are within each.
	Targets []float64
	Allowed []int
	// Halvings is how often the gap beyond each advised setting is halved.
	Halvings int
	// NoKeywords is true of a corpus that gives no misses, and so no curves' targets.
	NoKeywords bool
	// Nested is true if a less sensitive setting hears no more. Settings far from the answers then need no misses.
	Nested bool
}

// A State is as far as a search gets on the evidence.
type State struct {
	// Settings are the search's own and those that it has added, in their order.
	Settings []float64
	// Kept are those of them that need their misses. Once the search is done, they are its result.
	Kept []float64
	// Limits has the cells whose false alarms it has asked for. Each can stop once it has more than its limit.
	Limits map[Cell]int
	Done   bool
}

type walk struct {
	Search
	Evidence
	State
}

// Run goes on until the evidence runs out.
func (s Search) Run(e Evidence) State {
	w := &walk{Search: s, Evidence: e, State: State{Settings: slices.Clone(s.Settings), Limits: map[Cell]int{}}}
	w.Done = w.advise()
	if s.Nested && !s.NoKeywords {
		w.Done = w.Done && w.keepNearest()
	} else {
		w.Kept = w.State.Settings
	}
	w.Done = w.Done && w.settleAll()
	return w.State
}

// usualLimit is enough for any target.
func (w *walk) usualLimit() int { return slices.Max(w.Allowed) }

func (w *walk) alarms(c Cell, limit int) (stats.Alarms, bool) {
	w.Limits[c] = max(w.Limits[c], limit)
	return w.Alarms(c, limit)
}

// worst gives a setting's highest count and bound over the conditions. The bound is 0 without a false alarm, since no setting does better.
func (w *walk) worst(setting float64, limit int) (count int, bound float64, known bool) {
	known = true
	for condition := range w.Conditions {
		a, ok := w.alarms(Cell{condition, setting}, limit)
		known = known && ok
		count = max(count, a.Count)
		if ok && a.Count > limit {
			bound = math.Inf(1)
		} else if ok && a.Count > 0 {
			bound = max(bound, a.Upper())
		}
	}
	return count, bound, known
}

// advise goes from the most sensitive setting down, until it has one for each target. Those above are soon over the limit.
func (w *walk) advise() bool {
	own := w.Search.Settings
	advised := map[float64]int{}
	for at := len(own) - 1; at >= 0 && len(advised) < len(w.Targets); at-- {
		_, bound, known := w.worst(own[at], w.usualLimit())
		if !known {
			return false
		}
		for _, target := range w.Targets {
			if _, found := advised[target]; !found && bound <= target {
				advised[target] = at
			}
		}
	}
	for _, target := range w.Targets {
		if at, found := advised[target]; found && at+1 < len(own) && !w.refine(target, own[at], own[at+1]) {
			return false
		}
	}
	return len(advised) > 0 || w.findNearest()
}

// findNearest measures enough to tell which setting has the fewest false alarms, when all have too many.
func (w *walk) findNearest() bool {
	fewest := NoLimit
	for _, setting := range w.State.Settings {
		if count, _, _ := w.worst(setting, w.usualLimit()); count <= w.usualLimit() {
			return true
		}
	}
	for _, setting := range w.State.Settings {
		count, _, known := w.worst(setting, fewest)
		if !known {
			return false
		}
		fewest = min(fewest, count)
	}
	return true
}

// refine halves the gap between the setting for a target and the next more sensitive one.
func (w *walk) refine(target, within, beyond float64) bool {
	for range w.Halvings {
		middle, ok := w.between(within, beyond)
		if !ok {
			break
		}
		if settings := &w.State.Settings; !slices.Contains(*settings, middle) {
			*settings = append(*settings, middle)
			slices.SortFunc(*settings, func(a, b float64) int { return cmp.Compare(a, b) * cmp.Compare(beyond, within) })
		}
		_, bound, known := w.worst(middle, w.usualLimit())
		if !known {
			return false
		}
		if bound <= target {
			within = middle
		} else {
			beyond = middle
		}
	}
	return true
}

// keepNearest keeps the settings that heard some condition's whole background, and the next on each side.
// It goes on downwards while a less sensitive one misses no more.
func (w *walk) keepNearest() bool {
	all := w.State.Settings
	first, last := len(all), 0
	for cell, limit := range w.Limits {
		if a, _ := w.Alarms(cell, limit); a.Count <= limit {
			at := slices.Index(all, cell.Setting)
			first = min(first, at)
			last = max(last, at)
		}
	}
	for ; ; first-- {
		w.Kept = all[max(first-1, 0):min(last+2, len(all))]
		if first <= 1 {
			return true
		}
		worse := true
		for condition := range w.Conditions {
			below, knownBelow := w.Misses(Cell{condition, all[first-1]})
			above, knownAbove := w.Misses(Cell{condition, all[first]})
			if !knownBelow || !knownAbove {
				return false
			}
			worse = worse && below > above
		}
		if worse {
			return true
		}
	}
}

func (w *walk) settleAll() bool {
	done := true
	for condition := 0; condition < w.Conditions && !w.NoKeywords; condition++ {
		done = w.settle(condition) && done
	}
	return done
}

// settle starts each setting that could still miss least within a target in one condition.
func (w *walk) settle(condition int) bool {
	var cells []Cell
	misses := map[Cell]int{}
	for _, setting := range w.Kept {
		c := Cell{condition, setting}
		n, known := w.Misses(c)
		if !known {
			return false
		}
		cells = append(cells, c)
		misses[c] = n
	}
	unstarted := func(c Cell) int {
		if _, started := w.Limits[c]; started {
			return 0
		}
		return 1
	}
	// Of equals, one that is measured costs nothing, and the least sensitive is the likeliest to spare the others.
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Or(misses[a]-misses[b], unstarted(a)-unstarted(b)) })
	for _, c := range cells {
		if a, known := w.alarms(c, w.usualLimit()); !known || a.Count <= w.Allowed[0] {
			return known
		}
	}
	return true
}

// between gives a short number near the middle of two settings. Settings that
// span many powers of ten are halved in the exponent, and whole ones stay whole.
func (s Search) between(a, b float64) (float64, bool) {
	low, high := min(a, b), max(a, b)
	middle := low/2 + high/2
	geometric := slices.Min(s.Settings) > 0 && slices.Max(s.Settings)/slices.Min(s.Settings) > 1e4
	switch {
	case geometric:
		middle = math.Sqrt(low) * math.Sqrt(high)
	case !slices.ContainsFunc(s.Settings, func(v float64) bool { return v != math.Round(v) }):
		middle = math.Round(middle)
		return middle, low < middle && middle < high
	}
	for digits := 1; digits <= 12; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'g', digits, 64), 64)
		off := (short - middle) / (high - low)
		if geometric {
			off = math.Log(short/middle) / math.Log(high/low)
		}
		if math.Abs(off) < 0.05 {
			return short, true
		}
	}
	return 0, false
}
