package score

import (
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A Tally is one detector's counts.
type Tally struct {
	metrics.Counts
	// Negatives is the number of near misses, and Accepted of those that woke it.
	Negatives, Accepted int
}

// Count adds a page's outcomes.
func (t *Tally) Count(p *Page) {
	for i := range p.Outcomes {
		switch o := &p.Outcomes[i]; {
		case o.Role == dataset.Background:
			t.FalseAlarms += len(o.Detections)
			t.BackgroundSamples += o.Samples
		case o.Role == dataset.Negatives:
			t.Negatives++
			t.Accepted += min(1, len(o.Detections))
		case o.Woke():
			t.Hits++
		default:
			t.Misses++
		}
	}
}

// pointsOf scores detectors in one condition. One that was not started on the background has no false alarms in no time.
func pointsOf(t Scanner, condition string, detectors []Detector) ([]metrics.Point, error) {
	tallies := make([]Tally, len(detectors))
	err := t.Scan(condition, detectors, func(i int, p *Page) { tallies[i].Count(p) })
	if err != nil {
		return nil, err
	}
	points := make([]metrics.Point, len(detectors))
	for i, d := range detectors {
		tally := tallies[i]
		if (d.NotStarted || d.StoppedAt > 0) && tally.BackgroundSamples == 0 {
			points[i] = metrics.Point{Setting: d.Setting, Hits: tally.Hits, Misses: tally.Misses}
		} else if points[i], err = metrics.NewPoint(d.Setting, tally.Counts); err != nil {
			return nil, fmt.Errorf("too few segments could be recorded, so run again to retry them: %w", err)
		}
		points[i].StoppedAt = d.StoppedAt
		if tally.Negatives > 0 {
			points[i].NegativesAccepted = &tally.Accepted
		}
	}
	return points, nil
}

// A Series is the detectors that give one curve: an engine's settings in one condition.
// One behind a listener comes after that of the engine by itself, and has only settings that that one has.
type Series struct {
	Engine, Listener, Condition string
	// Installed is as in metrics.Opening.
	Installed string
	Detectors []Detector
}

// NewSeries has a detector for each setting of a sweep.
func NewSeries(sweep metrics.Sweep, condition string) Series {
	s := Series{Engine: sweep.Engine, Listener: sweep.Listener, Installed: sweep.Installed, Condition: condition}
	for _, setting := range sweep.Settings {
		s.Detectors = append(s.Detectors, Detector{ID: sweep.ID, Scores: sweep.Scores, Rule: sweep.Rule, Setting: setting})
	}
	return s
}

// FullSeries has each sweep in each condition.
func FullSeries(sweeps []metrics.Sweep, conditions []metrics.Condition) (series []Series) {
	for _, sweep := range sweeps {
		for _, condition := range conditions {
			series = append(series, NewSeries(sweep, condition.Name))
		}
	}
	return series
}

// Fill adds to results all that follows from the journal: the corpus's counts, the ranked curves, the advice, and its details.
func Fill(r *metrics.Results, j *store.Journal, series []Series) error {
	if err := DescribeAudio(r, j); err != nil {
		return err
	}
	hasPositives := r.Corpus.KeywordSegments > 0
	if hasPositives && r.Corpus.Keywords == 0 && len(series) > 0 {
		return errors.New("too few segments could be recorded, so run again to retry them: none with keywords is left")
	}
	if err := addAllCurves(r, NewTable(r, j), series); err != nil {
		return err
	}
	if err := Advise(r, j); err != nil {
		return err
	}
	return Explain(r, j)
}

func addAllCurves(r *metrics.Results, table Scanner, series []Series) error {
	for _, condition := range r.Conditions {
		own := slices.DeleteFunc(slices.Clone(series), func(s Series) bool { return s.Condition != condition.Name })
		if err := addCurves(r, table, condition.Name, own); err != nil {
			return err
		}
	}
	rank(r)
	return nil
}

func addCurves(r *metrics.Results, table Scanner, condition string, series []Series) error {
	var detectors []Detector
	for _, s := range series {
		detectors = append(detectors, s.Detectors...)
	}
	rest, err := pointsOf(table, condition, detectors)
	if err != nil {
		return err
	}
	alone := map[string][]metrics.Point{}
	for _, s := range series {
		points := rest[:len(s.Detectors)]
		rest = rest[len(s.Detectors):]
		if s.Listener == "" {
			alone[s.Engine] = points
			r.Curves = append(r.Curves, newCurve(s, points))
			continue
		}
		for _, opened := range points {
			i := slices.IndexFunc(alone[s.Engine], func(p metrics.Point) bool { return p.Setting == opened.Setting })
			r.Openings = append(r.Openings, metrics.Opening{Engine: s.Engine, Listener: s.Listener, Installed: s.Installed, Condition: condition, Opened: opened, Heard: alone[s.Engine][i]})
		}
	}
	return nil
}

func newCurve(s Series, points []metrics.Point) metrics.Curve {
	curve := metrics.Curve{Engine: s.Engine, Condition: s.Condition}
	for _, p := range points {
		if p.BackgroundSeconds > 0 {
			curve.Points = append(curve.Points, p)
		} else {
			curve.NotStarted = append(curve.NotStarted, metrics.NotStarted{Setting: p.Setting, Hits: p.Hits, Misses: p.Misses})
		}
	}
	return curve
}
