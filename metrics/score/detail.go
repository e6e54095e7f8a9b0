package score

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Explain gives each curve the detail of its advised setting. A stored detail keeps its own setting, which its clips are of.
func Explain(r *metrics.Results, j *store.Journal) error {
	for n, condition := range r.Conditions {
		var detectors []Detector
		var analyses []*analysis
		for i, c := range r.Curves {
			if c.Condition != condition.Name {
				continue
			}
			advice := r.AdviceFor(c.Engine)
			detail := metrics.Detail{Setting: advice.Setting, WithinTarget: advice.Conditions[n].FalseAlarmsPerHour <= r.RankedAt}
			if c.Detail != nil {
				detail = metrics.Detail{Setting: c.Detail.Setting, WithinTarget: c.Detail.WithinTarget}
			}
			detectors = append(detectors, DetectorAt(r, c, detail.Setting))
			analyses = append(analyses, &analysis{
				results: r, curve: &r.Curves[i], detail: detail,
				scenes: groups{}, clarities: groups{}, missesBy: columns{}, acceptedBy: columns{}, alarms: map[int]metrics.Counts{},
			})
		}
		if err := NewTable(r, j).Scan(condition.Name, detectors, func(i int, p *Page) { analyses[i].add(p) }); err != nil {
			return err
		}
		for _, a := range analyses {
			a.curve.Detail = a.finish()
		}
	}
	return nil
}

// An analysis gathers one curve's detail.
type analysis struct {
	results              *metrics.Results
	curve                *metrics.Curve
	detail               metrics.Detail
	delays               []float64
	scenes, clarities    groups
	missesBy, acceptedBy columns
	// alarms are by the number that a background span gives its dataset.
	alarms map[int]metrics.Counts
	tally  Tally
}

func (a *analysis) add(p *Page) {
	a.tally.Count(p)
	d := &a.detail
	// Ending a stream takes a moment, and so does a stall that the service would have made up.
	if length := audio.Seconds(p.Samples); p.Behind > max(1, length/50) {
		d.TooSlow = max(d.TooSlow, 1+p.Behind/length)
	}
	for o := range p.Of(dataset.Positives) {
		if o.Woke() && o.WordEnd > 0 {
			first := o.Detections[0]
			a.delays = append(a.delays, audio.Seconds(first.At-o.WordEnd)+first.Lag)
		}
		if o.Scene != "" {
			a.scenes.add(o.Scene, !o.Woke())
		}
		if o.Clarity != nil {
			a.clarities.add(clarityBand(*o.Clarity), !o.Woke())
		}
		a.missesBy.add(o.Columns, !o.Woke())
	}
	for o := range p.Of(dataset.Negatives) {
		a.acceptedBy.add(o.Columns, o.Woke())
	}
	for o := range p.Of(dataset.Background) {
		c := a.alarms[o.Dataset]
		c.Add(metrics.Counts{FalseAlarms: len(o.Detections), BackgroundSamples: o.Samples})
		a.alarms[o.Dataset] = c
	}
	mistakes := p.Mistakes()
	d.Missed = appendFirst(d.Missed, mistakes.Missed)
	d.FalseAlarms = appendFirst(d.FalseAlarms, mistakes.FalseAlarms)
	d.Accepted = appendFirst(d.Accepted, mistakes.Accepted)
}

// appendFirst appends as many events as a detail lists.
func appendFirst(list, more []metrics.Event) []metrics.Event {
	return append(list, more[:min(len(more), metrics.MaxEvents-len(list))]...)
}

func (a *analysis) finish() *metrics.Detail {
	d := &a.detail
	slices.Sort(a.delays)
	if len(a.delays) > 0 {
		quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, a.delays, nil) }
		d.Delay = &metrics.Delay{Hits: len(a.delays), P10: quantile(0.1), Median: quantile(0.5), P90: quantile(0.9)}
	}
	keywords := a.tally.Hits + a.tally.Misses
	d.MissesByScene = a.scenes.shares(a.tally.Misses, keywords)
	d.MissesByClarity = a.clarities.shares(a.tally.Misses, keywords)
	slices.SortFunc(d.MissesByClarity, func(x, y metrics.Share) int {
		return slices.Index(metrics.ClarityBands, x.Name) - slices.Index(metrics.ClarityBands, y.Name)
	})
	d.MissesByColumn = a.missesBy.breakdowns(a.tally.Misses, keywords)
	d.AcceptedByPhrase = a.acceptedBy[dataset.PhraseColumn].shares(0, 0)
	d.AcceptedByColumn = a.acceptedBy.breakdowns(a.tally.Accepted, a.tally.Negatives)
	if a.tally.Negatives > 0 {
		d.NegativesAccepted = new(metrics.NewShare("", a.tally.Accepted, a.tally.Negatives))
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
		c := byName[name]
		seconds := audio.Seconds(c.BackgroundSamples)
		if seconds > 0 {
			list = append(list, metrics.Alarms{
				Dataset: name, Count: c.FalseAlarms, Seconds: seconds,
				PerHour: metrics.PerHour(c.FalseAlarms, c.BackgroundSamples), Interval: stats.Poisson(c.FalseAlarms, seconds/3600),
			})
		}
	}
	return list
}
