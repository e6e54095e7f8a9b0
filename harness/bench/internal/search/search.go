// Package search decides which settings of an engine are measured, and on how much of the corpus.
//
// A search is a pure function of what has been measured. It is replayed from
// the start whenever more is known, so neither the number of jobs nor an
// interruption can change where it ends.
package search

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// Evidence is what has been measured. Each method reports false until it can answer.
type Evidence interface {
	Misses(setting float64) (int, bool)
	// Rate is the false alarms per hour over the whole background. Once it is
	// known to be above the highest target, any rate above that will do.
	Rate(setting float64) (float64, bool)
}

// A Search is over one engine in one condition.
type Search struct {
	// Settings run from least to most sensitive, although an engine need not behave so.
	Settings []float64
	// Targets ascend.
	Targets []float64
	// Halvings is how often the gap at each target is halved.
	Halvings int
}

// A State is as far as a search gets on the evidence.
type State struct {
	// Settings are the search's own and those that it has added, in their order. All need their misses.
	Settings []float64
	// Started are those of them whose rate it has asked for. No other can miss less within a target.
	Started []float64
	Done    bool
}

type walk struct {
	Search
	Evidence
	State
	misses map[float64]int
	rates  map[float64]float64
}

// Run goes on until the evidence runs out.
func (s Search) Run(e Evidence) State {
	w := &walk{Search: s, Evidence: e, State: State{Settings: slices.Clone(s.Settings)}, misses: map[float64]int{}, rates: map[float64]float64{}}
	w.Done = w.run()
	return w.State
}

func (w *walk) run() bool {
	for _, setting := range w.Search.Settings {
		if !w.hear(setting) {
			return false
		}
	}
	if !w.settle() {
		return false
	}
	// The gaps are found before any is refined, so that each lies between two of the engine's own settings.
	own, gaps := w.Search.Settings, make([]int, len(w.Targets))
	for i, target := range w.Targets {
		gaps[i] = w.gap(target)
	}
	for i, at := range gaps {
		if at > 0 && !w.refine(w.Targets[i], own[at-1], own[at]) {
			return false
		}
	}
	// A setting that was added for one target may be the answer to a lower one.
	return w.settle()
}

func (w *walk) hear(setting float64) bool {
	misses, ok := w.Misses(setting)
	w.misses[setting] = misses
	return ok
}

func (w *walk) start(setting float64) bool {
	if !slices.Contains(w.Started, setting) {
		w.Started = append(w.Started, setting)
	}
	rate, ok := w.Rate(setting)
	if ok {
		w.rates[setting] = rate
	}
	return ok
}

// byMisses puts the least sensitive first among equals: it is the likeliest to meet a target, which spares the others.
func (w *walk) byMisses() []float64 {
	order := slices.Clone(w.State.Settings)
	slices.SortStableFunc(order, func(a, b float64) int { return cmp.Compare(w.misses[a], w.misses[b]) })
	return order
}

// best is the started setting that misses least within a target.
func (w *walk) best(target float64) (float64, bool) {
	for _, setting := range w.byMisses() {
		if rate, started := w.rates[setting]; started && rate <= target {
			return setting, true
		}
	}
	return 0, false
}

func (w *walk) beats(setting, target float64) bool {
	best, ok := w.best(target)
	return !ok || w.misses[setting] < w.misses[best]
}

// gap is the place of the first own setting beyond a target's best that misses less, or 0 if there is none.
func (w *walk) gap(target float64) int {
	if best, ok := w.best(target); ok {
		own := w.Search.Settings
		for at := slices.Index(own, best) + 1; at < len(own); at++ {
			if w.misses[own[at]] < w.misses[best] {
				return at
			}
		}
	}
	return 0
}

// settle starts each setting that could still be the answer to a target.
func (w *walk) settle() bool {
	for _, setting := range w.byMisses() {
		if w.beats(setting, w.Targets[0]) && !w.start(setting) {
			return false
		}
	}
	return true
}

// refine halves the gap between a setting that gains nothing and a more sensitive one beyond the target, while that one misses less.
func (w *walk) refine(target, within, beyond float64) bool {
	for i := 0; i < w.Halvings && w.beats(beyond, target); i++ {
		middle, ok := w.between(within, beyond)
		if !ok {
			break
		}
		if settings := &w.State.Settings; !slices.Contains(*settings, middle) {
			*settings = append(*settings, middle)
			slices.SortFunc(*settings, func(a, b float64) int { return cmp.Compare(a, b) * cmp.Compare(beyond, within) })
		}
		if !w.hear(middle) {
			return false
		}
		// One that misses no less needs no background: any gain lies further on.
		gains := w.beats(middle, target)
		if gains && !w.start(middle) {
			return false
		}
		if gains && w.rates[middle] > target {
			beyond = middle
		} else {
			within = middle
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
