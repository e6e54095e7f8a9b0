package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A side is one half of a pair: a curve at its advised setting, clip by clip.
type side struct {
	point metrics.Point
	// within is whether the point meets the target, and swept whether the curve has others.
	within, swept       bool
	keywords, negatives []clipOutcome
	// negativeAudio is the hash of each segment of near misses.
	negativeAudio []string
}

// A clipOutcome says whether a clip woke the engine.
type clipOutcome struct {
	file  string
	fired bool
}

func (s *side) add(p *Page) {
	for o := range p.Of(dataset.Positives) {
		s.keywords = append(s.keywords, clipOutcome{o.File, o.Woke()})
	}
	before := len(s.negatives)
	for o := range p.Of(dataset.Negatives) {
		s.negatives = append(s.negatives, clipOutcome{o.File, o.Woke()})
	}
	if len(s.negatives) > before {
		s.negativeAudio = append(s.negativeAudio, p.Hash)
	}
}

// firedOnlyIn lists the clips that woke the engine in one of two runs of the same clips, under their names in the new run.
func firedOnlyIn(before, after []clipOutcome) (onlyBefore, onlyAfter []string) {
	onlyBefore = []string{}
	onlyAfter = []string{}
	for i, clip := range after {
		if before[i].fired && !clip.fired {
			onlyBefore = append(onlyBefore, clip.file)
		} else if clip.fired && !before[i].fired {
			onlyAfter = append(onlyAfter, clip.file)
		}
	}
	slices.Sort(onlyBefore)
	slices.Sort(onlyAfter)
	return onlyBefore, onlyAfter
}

func (c comparer) addPair(m match) error {
	before, err := c.side(c.before, m.before)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Old, err)
	}
	after, err := c.side(c.after, m.after)
	if err != nil {
		return fmt.Errorf("%s: %w", c.New, err)
	}
	if len(before.keywords) != len(after.keywords) {
		return fmt.Errorf("%s and %s have %d and %d keywords, so their figures cannot be compared", c.Old, c.New, len(before.keywords), len(after.keywords))
	}
	pair := metrics.Pair{Engine: m.before.engine, Listener: m.before.listener, Condition: m.before.condition, Old: before.point, New: after.point}
	if m.after.engine != m.before.engine {
		pair.NewEngine = m.after.engine
	}
	pair.NewlyMissed, pair.NewlyHeard = firedOnlyIn(before.keywords, after.keywords)
	pair.Negatives = c.pairNegatives(m.before, before, after)
	pair.TargetLost = c.lostTarget(m.after, before, after)
	c.Pairs = append(c.Pairs, pair)
	return nil
}

// pairNegatives returns nil unless both runs heard the same near misses.
func (c comparer) pairNegatives(k curveKey, before, after side) *metrics.NegativesChange {
	var reason string
	switch {
	case c.opts.NoNegatives:
		return nil
	case len(before.negatives) == 0:
		if len(after.negatives) > 0 {
			note(c.Comparison, "Near misses are not compared: only the new run has any.")
		}
		return nil
	case len(after.negatives) == 0:
		reason = "the new run has no near misses"
	case len(before.negatives) != len(after.negatives) || !slices.Equal(before.negativeAudio, after.negativeAudio):
		reason = "the new run has other near misses"
	default:
		change := &metrics.NegativesChange{Clips: len(after.negatives)}
		change.NewlyRejected, change.NewlyAccepted = firedOnlyIn(before.negatives, after.negatives)
		return change
	}
	c.lack(metrics.Missing{
		Engine: k.label(), Condition: k.condition, Figure: metrics.FigureNegatives,
		Reason: reason + "; run both with the same --negatives, or leave them out with --no-negatives",
	})
	return nil
}

// lostTarget reports whether only the old run has a setting within the target. For a fixed
// setting on a background that is too short to show the target, that says no more than
// that there is another false alarm, which is for the test of false alarms to judge.
func (c comparer) lostTarget(k curveKey, before, after side) bool {
	if !before.within || after.within {
		return false
	}
	tooShort := metrics.Curve{}.At([]float64{c.Target}, c.after.Corpus.BackgroundSeconds).Targets[0].Flagged
	if tooShort && !after.swept {
		note(c.Comparison, "In %s, %s is over the target, but the background is too short to show that the old run was within it.", c.New, k)
		return false
	}
	return true
}

func (c comparer) side(f *comparedRun, k curveKey) (side, error) {
	advised, err := f.advise(k, c.Target)
	if err != nil {
		return side{}, err
	}
	cell := advised.cells[slices.Index(f.conditions, k.condition)]
	curve := f.curveOf(k)
	s := side{point: cell.Point, within: cell.FalseAlarmsPerHour <= c.Target, swept: len(curve.Points)+len(curve.NotStarted) > 1}
	if !s.within && s.swept {
		note(c.Comparison, "In %s, no setting of %s stays within the target, so it is taken at its fewest false alarms.", f.Dir, k.label())
	}
	switch {
	case cell.inferred:
		note(c.Comparison, "In %s, a targeted sweep did not run %s on the background at its advised setting, so the false alarms are a more sensitive setting's.", f.Dir, k)
	case cell.StoppedAt > 0:
		note(c.Comparison, "In %s, %s was stopped for its false alarms after %.3g of the %.3g hours. The test allows for that; a full sweep counts them all.",
			f.Dir, k, s.point.BackgroundSeconds/3600, f.Corpus.BackgroundSeconds/3600)
	}
	d := DetectorAt(f.Results, curve, advised.setting)
	if k.listener != "" {
		if d, err = f.behindListener(d, k, s.point); err != nil {
			return s, err
		}
	}
	var tally Tally
	err = f.table.Scan(k.condition, []Detector{d}, func(_ int, p *Page) {
		s.add(p)
		tally.Count(p)
	})
	if cell.inferred {
		// The cell has only the counts of its keywords.
		share := metrics.NewShare("", tally.Misses, max(1, tally.Hits+tally.Misses))
		s.point.MissRate, s.point.MissRateInterval = share.Rate, share.Interval
		if tally.Negatives > 0 {
			s.point.NegativesAccepted = &tally.Accepted
		}
	}
	return s, err
}

// advise chooses one setting for all the conditions that are compared, as [Advise] does for all that a run has.
func (f *comparedRun) advise(k curveKey, target float64) (trial, error) {
	if t, known := f.advised[k.label()]; known {
		return t, nil
	}
	var curves []metrics.Curve
	for _, condition := range f.conditions {
		curves = append(curves, f.curveOf(curveKey{k.engine, k.listener, condition}))
	}
	s, err := newSweep(k.label(), curves)
	if err != nil {
		return trial{}, err
	}
	// A listener's openings are taken as independent, since they are of one setting or a few.
	if k.listener == "" && len(s) > 1 {
		a, err := newAdviser(f.Results, f.table, f.conditions)
		if err != nil {
			return trial{}, err
		}
		if s, err = a.sweepOf(f.EngineOf(k.engine)); err != nil {
			return trial{}, err
		}
	}
	i, _ := s.choose(target)
	f.advised[k.label()] = s[i]
	return s[i], nil
}

func (f *comparedRun) curveOf(k curveKey) metrics.Curve {
	if k.listener == "" {
		return f.CurveOf(k.engine, k.condition)
	}
	curve := metrics.Curve{Engine: k.engine, Condition: k.condition}
	for _, o := range f.Openings {
		if k == (curveKey{o.Engine, o.Listener, o.Condition}) {
			curve.Points = append(curve.Points, o.Opened)
		}
	}
	return curve
}

// behindListener finds the openings of a detector behind a listener. Results do not
// store their id, which ends in a hash of the listener's configuration. A folder may hold
// those of several configurations, and the right ones give the stored counts.
func (f *comparedRun) behindListener(alone Detector, k curveKey, stored metrics.Point) (Detector, error) {
	for _, id := range f.Journal.Engines() {
		if !strings.HasPrefix(id, alone.ID+"-"+k.listener+"-") {
			continue
		}
		d := Detector{ID: id, Setting: stored.Setting}
		points, err := pointsOf(f.table, k.condition, []Detector{d})
		if err == nil && sameCounts(points[0], stored) {
			return d, nil
		}
	}
	return Detector{}, fmt.Errorf("%s lacks the openings of %s: run bench again to compute them", store.JournalFile, k)
}

func sameCounts(a, b metrics.Point) bool {
	return a.Hits == b.Hits && a.FalseAlarms == b.FalseAlarms && a.Accepted() == b.Accepted()
}
