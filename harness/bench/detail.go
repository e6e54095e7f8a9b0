package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A false alarm's audio is what led up to it, and a little more.
const beforeAlarm, afterAlarm = 5 * audio.SampleRate / 2, audio.SampleRate / 2

// events are all that a pick got wrong.
type events struct{ missed, falseAlarms, accepted []metrics.Event }

func (h hearing) events(r *metrics.Results) (e events) {
	tail := int64(r.Options.TailSeconds * audio.SampleRate)
	for _, k := range h.Keywords {
		if len(h.within(k)) == 0 {
			e.missed = append(e.missed, metrics.Event{File: k.File, Segment: h.segment, Start: k.Start, End: k.End - tail})
		}
	}
	for _, n := range h.Negatives {
		if len(h.within(n)) > 0 {
			e.accepted = append(e.accepted, metrics.Event{File: n.File, Segment: h.segment, Start: n.Start, End: n.End - tail})
		}
	}
	for _, b := range h.Background {
		for _, at := range h.within(b) {
			e.falseAlarms = append(e.falseAlarms, metrics.Event{
				File: b.File, Seconds: audio.Seconds(b.Offset + at - b.Start),
				Segment: h.segment, Start: max(0, at-beforeAlarm), End: min(h.Samples, at+afterAlarm),
			})
		}
	}
	return e
}

// An analysis gathers one curve's detail.
type analysis struct {
	results *metrics.Results
	detail  metrics.Detail
	// heard has an element for each keyword.
	heard                []bool
	delays               []float64
	scenes               groups
	missesBy, acceptedBy columns
	// alarms are by the number that a background span gives its dataset.
	alarms map[int]metrics.Counts
	tally
}

func (a *analysis) add(h hearing) {
	a.tally.add(h)
	// Ending a stream takes a moment, and so does a stall that the service would have made up.
	if length := audio.Seconds(h.Samples); h.pass.Behind > max(1, length/50) {
		a.detail.TooSlow = max(a.detail.TooSlow, 1+h.pass.Behind/length)
	}
	for i, k := range h.Keywords {
		found := h.within(k)
		a.heard = append(a.heard, len(found) > 0)
		if len(found) > 0 && k.WordEnd > 0 {
			a.delays = append(a.delays, audio.Seconds(found[0]-k.WordEnd)+h.pass.lagOf(found[0]))
		}
		if scene := h.Scenes[i]; scene != "" {
			a.scenes.add(scene, len(found) == 0)
		}
		a.missesBy.add(h.Columns[i], len(found) == 0)
	}
	for i, n := range h.Negatives {
		a.acceptedBy.add(h.Columns[i], len(h.within(n)) > 0)
	}
	for _, b := range h.Background {
		c := a.alarms[b.Dataset]
		c.Add(metrics.Counts{FalseAlarms: len(h.within(b)), BackgroundSamples: b.Heard()})
		a.alarms[b.Dataset] = c
	}
	d, e := &a.detail, h.events(a.results)
	first := func(list, more []metrics.Event) []metrics.Event {
		return append(list, more[:min(len(more), metrics.MaxEvents-len(list))]...)
	}
	d.Missed, d.FalseAlarms, d.Accepted = first(d.Missed, e.missed), first(d.FalseAlarms, e.falseAlarms), first(d.Accepted, e.accepted)
}

func (a *analysis) finish() *metrics.Detail {
	d := &a.detail
	slices.Sort(a.delays)
	if len(a.delays) > 0 {
		quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, a.delays, nil) }
		d.Delay = &metrics.Delay{Hits: len(a.delays), P10: quantile(0.1), Median: quantile(0.5), P90: quantile(0.9)}
	}
	d.MissesByScene = a.scenes.shares(a.Misses, len(a.heard))
	d.MissesByColumn = a.missesBy.breakdowns(a.Misses, len(a.heard))
	d.AcceptedByColumn = a.acceptedBy.breakdowns(a.accepted, a.negatives)
	if a.negatives > 0 {
		d.NegativesAccepted = new(metrics.NewShare("", a.accepted, a.negatives))
	}
	d.FalseAlarmsByDataset = a.byDataset()
	return d
}

// byDataset joins single files of one folder, as a shell's pattern gives them. Tables of one folder are told apart by their place.
func (a *analysis) byDataset() (list []metrics.Alarms) {
	sets := slices.DeleteFunc(slices.Clone(a.results.Corpus.Datasets), func(d metrics.Dataset) bool { return d.Role != string(dataset.Background) })
	byName := map[string]metrics.Counts{}
	for number, counts := range a.alarms {
		if len(sets) == 1 {
			number = 1
		}
		if number < 1 || number > len(sets) {
			return nil // the labels do not fit these results
		}
		set := sets[number-1]
		if set.Clips > 1 && slices.ContainsFunc(sets, func(other metrics.Dataset) bool { return other.Name == set.Name && other != set }) {
			set.Name += fmt.Sprintf(" (background %d)", number)
		}
		counts.Add(byName[set.Name])
		byName[set.Name] = counts
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		count, seconds := byName[name].FalseAlarms, audio.Seconds(byName[name].BackgroundSamples)
		if seconds > 0 {
			list = append(list, metrics.Alarms{Dataset: name, Count: count, Seconds: seconds, PerHour: perHour(count, byName[name].BackgroundSamples), Interval: stats.Poisson(count, seconds/3600)})
		}
	}
	return list
}

// pointAt returns a curve's point for a target, or else the one that comes nearest to it.
func pointAt(c metrics.Curve, target float64) (p metrics.Point, within bool) {
	if t := metrics.NewCurve("", "", c.Points, []float64{target}).Targets[0]; t.Reached() {
		return c.Points[slices.IndexFunc(c.Points, func(p metrics.Point) bool { return p.Setting == *t.Setting })], true
	}
	return slices.MinFunc(c.Points, func(a, b metrics.Point) int {
		return cmp.Or(cmp.Compare(a.FalseAlarmsPerHour, b.FalseAlarmsPerHour), cmp.Compare(a.MissRate, b.MissRate))
	}), false
}

// explain adds each curve's detail, and the contrasts between the curves.
func (j *journal) explain(r *metrics.Results) error {
	r.Contrasts = nil
	for _, condition := range r.Conditions {
		var curves []*metrics.Curve
		var picks []pick
		var analyses []*analysis
		for i, c := range r.Curves {
			if c.Condition == condition.Name {
				p, within := pointAt(c, r.RankedAt)
				curves, picks = append(curves, &r.Curves[i]), append(picks, pickOf(r, c.Engine, p))
				analyses = append(analyses, &analysis{
					results: r, detail: metrics.Detail{Setting: p.Setting, WithinTarget: within},
					scenes: groups{}, missesBy: columns{}, acceptedBy: columns{}, alarms: map[int]metrics.Counts{},
				})
			}
		}
		if err := j.replay(condition.Name, segmentsOf(r), picks, func(i int, h hearing) { analyses[i].add(h) }); err != nil {
			return err
		}
		for i, a := range analyses {
			curves[i].Detail = a.finish()
			for k := i + 1; k < len(analyses); k++ {
				if a.detail.WithinTarget && analyses[k].detail.WithinTarget {
					r.Contrasts = append(r.Contrasts, metrics.NewContrast(condition.Name, curves[i].Engine, curves[k].Engine, a.heard, analyses[k].heard))
				}
			}
		}
	}
	return nil
}
