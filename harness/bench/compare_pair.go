package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/metrics"
)

// A side is one half of a pair: a curve at its setting for the target, clip by clip.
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

func (h hearing) outcomes(clips []corpus.Span) (list []clipOutcome) {
	for _, clip := range clips {
		list = append(list, clipOutcome{clip.File, len(h.within(clip)) > 0})
	}
	return list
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
			c.note("Near misses are not compared: only the new run has any.")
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
		c.note("In %s, %s is over the target, but the background is too short to show that the old run was within it.", c.New, k)
		return false
	}
	return true
}

func (c comparer) side(f *finished, k curveKey) (side, error) {
	curve := metrics.Curve{Points: f.pointsOf(k)}
	s := side{swept: len(curve.Points) > 1}
	s.point, s.within = pointAt(curve, c.Target)
	if !s.within && s.swept {
		c.note("In %s, no setting of %s stays within the target, so it is taken at its fewest false alarms.", f.dir, k)
	}
	if s.point.StoppedAt > 0 {
		c.note("In %s, %s was stopped for its false alarms after %.3g of the %.3g hours. The test allows for that; a full sweep counts them all.",
			f.dir, k, s.point.BackgroundSeconds/3600, f.Corpus.BackgroundSeconds/3600)
	}
	p := pickOf(f.Results, k.engine, s.point)
	if k.listener != "" {
		var err error
		if p, err = f.behindListener(p, k, s.point); err != nil {
			return s, err
		}
	}
	err := f.replay(k.condition, segmentsOf(f.Results), []pick{p}, func(_ int, h hearing) {
		s.keywords = append(s.keywords, h.outcomes(h.Keywords)...)
		s.negatives = append(s.negatives, h.outcomes(h.Negatives)...)
		if len(h.Negatives) > 0 {
			s.negativeAudio = append(s.negativeAudio, h.Hash)
		}
	})
	return s, err
}

func (f *finished) pointsOf(k curveKey) (points []metrics.Point) {
	for _, c := range f.Curves {
		if k == (curveKey{c.Engine, "", c.Condition}) {
			return c.Points
		}
	}
	for _, o := range f.Openings {
		if k == (curveKey{o.Engine, o.Listener, o.Condition}) {
			points = append(points, o.Opened)
		}
	}
	return points
}

// behindListener finds the openings of an engine's pick behind a listener. Results do not
// store their id, which ends in a hash of the listener's configuration. A folder may hold
// those of several configurations, and the right ones give the stored counts.
func (f *finished) behindListener(alone pick, k curveKey, stored metrics.Point) (pick, error) {
	ids := map[string]bool{}
	for p := range f.lines {
		if strings.HasPrefix(p.Engine, alone.id+"-"+k.listener+"-") {
			ids[p.Engine] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		p := pick{id: id, setting: stored.Setting}
		points, err := f.points(k.condition, segmentsOf(f.Results), []pick{p})
		if err == nil && sameCounts(points[0], stored) {
			return p, nil
		}
	}
	return pick{}, fmt.Errorf("%s lacks the openings of %s: run bench again to compute them", journalFile, k)
}

func sameCounts(a, b metrics.Point) bool {
	return a.Hits == b.Hits && a.FalseAlarms == b.FalseAlarms && a.Accepted() == b.Accepted()
}
