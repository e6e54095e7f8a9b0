package bench

import (
	"fmt"
	"iter"
	"slices"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/metrics"
)

// A pick is one engine at one setting, as the journal knows it.
type pick struct {
	id      string
	scores  bool
	setting float64
	// stop, unless it is 0, is the first background segment that the pick is not scored on.
	stop int
}

func pickOf(r *metrics.Results, label string, p metrics.Point) pick {
	for _, e := range r.Engines {
		if e.Engine == label {
			return pick{e.ID, e.Scores, p.Setting, p.StoppedAt}
		}
	}
	return pick{}
}

// segmentsOf lists the segments that a run scores.
func segmentsOf(r *metrics.Results) iter.Seq[int] {
	var shard Shard
	if r.Shard != nil {
		shard = Shard{r.Shard.Index, r.Shard.Count}
	}
	return func(yield func(int) bool) {
		for segment := range shard.segments(r.Corpus.Segments) {
			lost := slices.ContainsFunc(r.Corpus.Lost, func(l metrics.LostSegment) bool { return l.Segment == segment })
			if !lost && !yield(segment) {
				return
			}
		}
	}
}

// A hearing is what one pick detected in one segment.
type hearing struct {
	*corpus.Labels
	segment    int
	detections []int64
	pass       *record
}

// replay visits what each pick detected, a segment at a time, so that memory does not grow with the corpus.
func (j *journal) replay(condition string, segments iter.Seq[int], picks []pick, visit func(pick int, h hearing)) error {
	for segment := range segments {
		at := place{condition, segment}
		labels, err := j.labels(at)
		if err != nil {
			return err
		}
		var last line
		var rec *record
		for i, p := range picks {
			if p.stop > 0 && segment >= p.stop && (labels == nil || len(labels.Keywords)+len(labels.Negatives) == 0) {
				continue
			}
			l, ok := j.find(pass{at, p.id, p.setting}, p.scores)
			if !ok || labels == nil {
				return fmt.Errorf("%s lacks segment %d (%s) of %s at setting %g: run bench again to compute the rest", journalFile, segment+1, condition, p.id, p.setting)
			}
			if l != last {
				if rec, err = j.read(l); err != nil {
					return err
				}
			}
			last = l
			visit(i, hearing{labels, segment, metrics.Detections(rec.firingsAt(p.setting)), rec})
		}
	}
	return nil
}

// within returns the detections in a span. See metrics.Window for its ends.
func (h hearing) within(s corpus.Span) []int64 {
	from, _ := slices.BinarySearch(h.detections, s.Start+1)
	to, _ := slices.BinarySearch(h.detections, s.End+1)
	return h.detections[from:max(from, to)]
}

func windows(spans []corpus.Span) []metrics.Window {
	list := make([]metrics.Window, len(spans))
	for i, s := range spans {
		list[i] = metrics.Window{Start: s.Start, End: s.End}
	}
	return list
}

// A tally is the counts of one pick in one condition.
type tally struct {
	metrics.Counts
	negatives, accepted int
}

func (t *tally) add(h hearing) {
	t.Add(metrics.Truth{Keywords: windows(h.Keywords), Background: windows(h.Background)}.Score(h.detections))
	for _, b := range h.Background {
		t.BackgroundSamples -= b.Silent
	}
	t.negatives += len(h.Negatives)
	t.accepted += metrics.Truth{Keywords: windows(h.Negatives)}.Score(h.detections).Hits
}

// points scores the picks in one condition. One that was not started on the background has no false alarms in no time.
func (j *journal) points(condition string, segments iter.Seq[int], picks []pick) ([]metrics.Point, error) {
	tallies := make([]tally, len(picks))
	if err := j.replay(condition, segments, picks, func(i int, h hearing) { tallies[i].add(h) }); err != nil {
		return nil, err
	}
	points := make([]metrics.Point, len(picks))
	for i, t := range tallies {
		var err error
		if picks[i].stop > 0 && t.BackgroundSamples == 0 {
			points[i] = metrics.Point{Setting: picks[i].setting, Hits: t.Hits, Misses: t.Misses}
		} else if points[i], err = metrics.NewPoint(picks[i].setting, t.Counts); err != nil {
			return nil, fmt.Errorf("too few segments could be recorded, so run again to retry them: %w", err)
		}
		points[i].StoppedAt = picks[i].stop
		if t.negatives > 0 {
			points[i].NegativesAccepted = &t.accepted
		}
	}
	return points, nil
}
