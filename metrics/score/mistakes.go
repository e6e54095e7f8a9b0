package score

import (
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A false alarm's audio is what led up to it, and a little more.
const beforeAlarm, afterAlarm = 5 * audio.SampleRate / 2, audio.SampleRate / 2

// Mistakes are what a detector got wrong, each with the audio that shows it.
type Mistakes struct{ Missed, FalseAlarms, Accepted []metrics.Event }

// Mistakes lists all on the page.
func (p *Page) Mistakes() (m Mistakes) {
	for _, o := range p.Outcomes {
		utterance := metrics.Event{File: o.File, Segment: p.Segment, Start: o.Start, End: o.Start + o.Samples}
		switch {
		case o.Role == dataset.Positives && !o.Woke():
			m.Missed = append(m.Missed, utterance)
		case o.Role == dataset.Negatives && o.Woke():
			m.Accepted = append(m.Accepted, utterance)
		case o.Role == dataset.Background:
			for _, d := range o.Detections {
				m.FalseAlarms = append(m.FalseAlarms, metrics.Event{
					File: o.File, Seconds: audio.Seconds(d.InFile),
					Segment: p.Segment, Start: max(0, d.At-beforeAlarm), End: min(p.Samples, d.At+afterAlarm),
				})
			}
		}
	}
	return m
}

// PossibleMistakes lists all that the chosen passes over a place could get wrong at any setting:
// every keyword, every near miss with a firing, and every firing in the background.
func (t Table) PossibleMistakes(at store.Place, chosen func(store.Line) bool) ([]metrics.Event, error) {
	labels, err := t.Journal.Labels(at)
	if err != nil || labels == nil {
		return nil, err
	}
	var firings []int64
	for _, line := range t.Journal.PassesOver(at) {
		if !chosen(line) {
			continue
		}
		pass, err := t.Journal.Read(line)
		if err != nil {
			return nil, err
		}
		firings = append(firings, pass.Firings...)
		if pass.Outputs != nil {
			// A mean of outputs cannot rise at an output of 0.
			stream := pass.Stream()
			for i, output := range stream.Scores {
				if output > 0 || i > 0 && stream.Scores[i-1] > 0 {
					firings = append(firings, stream.Ends[i])
				}
			}
		}
	}
	slices.Sort(firings)
	page := newPage(at.Segment, labels, t.TailSeconds)
	deaf := page.Mistakes()
	page.fill(slices.Compact(firings), &store.Record{})
	eager := page.Mistakes()
	return slices.Concat(deaf.Missed, eager.FalseAlarms, eager.Accepted), nil
}
