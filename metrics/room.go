package metrics

import (
	"cmp"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A RoomRate is how one engine at one setting has done where it listens, by the labels of its captures.
type RoomRate struct {
	capture.Engine
	Hours float64 `json:"hours"`
	// Each time that it fired is one of these. Unknown are those that are unlabelled or unsure, or were pruned.
	Wakes       int `json:"wakes"`
	FalseAlarms int `json:"false_alarms"`
	Unknown     int `json:"unknown"`
	// Missed is the events that were the word, and on which it did not fire.
	Missed int `json:"missed"`
	// FalseAlarmsPerHour is of those that are labelled. The interval's upper end takes all the unknown for false alarms too.
	FalseAlarmsPerHour float64        `json:"false_alarms_per_hour"`
	Interval           stats.Interval `json:"false_alarms_per_hour_interval"`
	// Stricter has a few settings, each sparing more than the one before. Untried counts the labelled events that they leave out.
	Stricter []Stricter `json:"stricter"`
	Untried  int        `json:"untried"`
}

// Stricter is what a less sensitive setting would have made of the same events.
type Stricter struct {
	Setting           float64 `json:"setting"`
	FalseAlarmsSpared int     `json:"false_alarms_spared"`
	WakesLost         int     `json:"wakes_lost"`
}

// mostStricter bounds a table, and the number of series.
const mostStricter = 5

// RoomRates has a rate for each engine and setting that has listened into a folder, the earliest first.
func RoomRates(c *capture.Contents) []RoomRate {
	rates := []RoomRate{}
	for _, l := range c.Listened {
		at := slices.IndexFunc(rates, func(r RoomRate) bool { return r.Engine == l.Engine })
		if at < 0 {
			at = len(rates)
			rates = append(rates, RoomRate{Engine: l.Engine})
		}
		rates[at].Hours += l.Seconds / 3600
		rates[at].Unknown += l.Events
	}
	rates = slices.DeleteFunc(rates, func(r RoomRate) bool { return r.Hours <= 0 })
	for i := range rates {
		rates[i].count(c.Events)
	}
	return rates
}

// count starts with all the engine's events unknown.
func (r *RoomRate) count(events []*capture.Event) {
	sparedAt := map[capture.Label][]float64{}
	for _, e := range events {
		at := slices.IndexFunc(e.Engines, func(h capture.Hearing) bool { return h.Engine == r.Engine })
		if at < 0 || e.Label != capture.Word && e.Label != capture.NotWord {
			continue
		}
		h := e.Engines[at]
		switch {
		case h.Fired && e.Label == capture.NotWord:
			r.FalseAlarms++
		case h.Fired:
			r.Wakes++
		case e.Label == capture.Word:
			r.Missed++
		}
		if h.Fired && !h.Tried {
			r.Untried++
		} else if h.Fired && h.SparedAt != nil {
			sparedAt[e.Label] = append(sparedAt[e.Label], *h.SparedAt)
		}
	}
	r.Unknown = max(0, r.Unknown-r.Wakes-r.FalseAlarms)
	r.FalseAlarmsPerHour = float64(r.FalseAlarms) / r.Hours
	r.Interval.Low = stats.Poisson(r.FalseAlarms, r.Hours).Low
	r.Interval.High = stats.Poisson(r.FalseAlarms+r.Unknown, r.Hours).High
	r.Stricter = r.stricter(sparedAt[capture.NotWord], sparedAt[capture.Word])
}

// stricter takes, for false alarms and for real wakes, the settings at which each would have gone.
func (r *RoomRate) stricter(falseAlarms, wakes []float64) []Stricter {
	distance := func(setting float64) float64 { return math.Abs(setting - r.Setting) }
	gone := func(events []float64, setting float64) (n int) {
		for _, at := range events {
			if distance(at) <= distance(setting) {
				n++
			}
		}
		return n
	}
	slices.SortFunc(falseAlarms, func(a, b float64) int { return cmp.Compare(distance(a), distance(b)) })
	var steps []Stricter
	for _, setting := range slices.Compact(slices.Clone(falseAlarms)) {
		step := Stricter{setting, gone(falseAlarms, setting), gone(wakes, setting)}
		// Of two settings that cost the same, the one that spares more is the choice.
		if n := len(steps); n > 0 && steps[n-1].WakesLost == step.WakesLost {
			steps = steps[:n-1]
		}
		steps = append(steps, step)
	}
	shown := make([]Stricter, min(len(steps), mostStricter))
	for i := range shown {
		shown[i] = steps[i*(len(steps)-1)/max(1, len(shown)-1)]
	}
	return shown
}
