package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

// DefaultCostMargin is the share by which an engine's cost may grow.
const DefaultCostMargin = 0.5

// CompareOptions say what counts as a regression.
type CompareOptions struct {
	// Target, in false alarms per hour, chooses each curve's setting. Zero is the one that the old run is ranked at.
	Target float64
	// CostMargin is DefaultCostMargin when zero. When it is negative, cost is not compared.
	CostMargin float64
}

// Compare asks whether the run in one folder is worse than that in another. It
// pairs curves by label and condition. The error is for runs that cannot be compared.
func Compare(oldDir, newDir string, opts CompareOptions) (*metrics.Comparison, error) {
	var runs [2]*finished
	for i, dir := range []string{oldDir, newDir} {
		f, err := openFinished(dir)
		if err != nil {
			return nil, err
		}
		defer f.close()
		runs[i] = f
		if f.journal == nil {
			return nil, fmt.Errorf("comparing goes clip by clip, so it needs each run's whole folder: %w", f.noJournal)
		}
	}
	before, after := runs[0], runs[1]
	c := &metrics.Comparison{
		Format: metrics.Format, Old: before.dir, New: after.dir,
		Target: cmp.Or(opts.Target, before.RankedAt, 1), CostMargin: cmp.Or(opts.CostMargin, DefaultCostMargin),
		Pairs: []metrics.Pair{}, Costs: []metrics.CostChange{}, Missing: []metrics.Problem{}, Notes: []string{},
	}
	if _, err := checkTargets([]float64{c.Target}); err != nil {
		return nil, err
	}
	if err := cmp.Or(before.answers(c.Target), after.answers(c.Target)); err != nil {
		return nil, err
	}
	if reason := otherCorpus(before.Results, after.Results); reason != "" {
		return nil, fmt.Errorf("%s and %s are of different corpora (%s), so their figures cannot be compared: run both with the same keyword, datasets and seed", before.dir, after.dir, reason)
	}
	for _, e := range before.Engines {
		for _, p := range slices.Concat(after.Failed, after.Absent) {
			if p.Engine == e.Engine {
				c.Missing = append(c.Missing, p)
			}
		}
	}
	if err := pairCurves(c, before, after); err != nil {
		return nil, err
	}
	if len(c.Pairs)+len(c.Missing) == 0 {
		return nil, fmt.Errorf("%s and %s have no engine label in common: give the two models one name with label=", before.dir, after.dir)
	}
	c.CompareCost(before.Profile, after.Profile)
	c.Judge()
	return c, nil
}

func otherCorpus(a, b *metrics.Results) string {
	switch {
	case a.Keyword != b.Keyword:
		return fmt.Sprintf("the keywords %q and %q", a.Keyword, b.Keyword)
	case a.Options.Seed != b.Options.Seed || a.Options.TailSeconds != b.Options.TailSeconds:
		return "another seed or tail"
	case a.Options.Room != b.Options.Room:
		return "another room"
	case a.Corpus.Plan != b.Corpus.Plan:
		return "other positives or background"
	}
	for _, x := range a.Conditions {
		for _, y := range b.Conditions {
			// A run in which every engine failed has not rendered its audio.
			if x.Name == y.Name && x.Audio != y.Audio && len(a.Curves) > 0 && len(b.Curves) > 0 {
				return "other audio in the condition " + x.Name
			}
		}
	}
	return ""
}

func pairCurves(c *metrics.Comparison, before, after *finished) error {
	partner := func(r *finished, curve metrics.Curve) int {
		return slices.IndexFunc(r.Curves, func(other metrics.Curve) bool {
			return other.Engine == curve.Engine && other.Condition == curve.Condition
		})
	}
	for _, curve := range after.Curves {
		if partner(before, curve) < 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("%s (%s) is only in the new run.", curve.Engine, curve.Condition))
		}
	}
	for _, curve := range before.Curves {
		i := partner(after, curve)
		if i < 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("%s (%s) is only in the old run.", curve.Engine, curve.Condition))
			continue
		}
		old, err := before.side(c, curve)
		if err != nil {
			return err
		}
		current, err := after.side(c, after.Curves[i])
		if err != nil {
			return err
		}
		if len(old.heard) != len(current.heard) {
			return fmt.Errorf("%s and %s have %d and %d keywords, so their figures cannot be compared", before.dir, after.dir, len(old.heard), len(current.heard))
		}
		pair := metrics.Pair{Engine: curve.Engine, Condition: curve.Condition, Old: old.point, New: current.point, NewlyMissed: []string{}, NewlyHeard: []string{}}
		for k, file := range current.files {
			if old.heard[k] && !current.heard[k] {
				pair.NewlyMissed = append(pair.NewlyMissed, file)
			} else if current.heard[k] && !old.heard[k] {
				pair.NewlyHeard = append(pair.NewlyHeard, file)
			}
		}
		slices.Sort(pair.NewlyMissed)
		slices.Sort(pair.NewlyHeard)
		c.Pairs = append(c.Pairs, pair)
	}
	return nil
}

// A side is one half of a pair: a curve's point, and whether it heard each keyword clip.
type side struct {
	point metrics.Point
	files []string
	heard []bool
}

func (f *finished) side(c *metrics.Comparison, curve metrics.Curve) (side, error) {
	point, within := pointAt(curve, c.Target)
	if !within && len(curve.Points) > 1 {
		c.Notes = append(c.Notes, fmt.Sprintf("In %s, no setting of %s (%s) stays within the target, so it is taken at its fewest false alarms.", f.dir, curve.Engine, curve.Condition))
	}
	if point.StoppedAt > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("In %s, %s (%s) was stopped for its false alarms after %.3g of the %.3g hours. The test allows for that; a full sweep counts them all.",
			f.dir, curve.Engine, curve.Condition, point.BackgroundSeconds/3600, f.Corpus.BackgroundSeconds/3600))
	}
	s := side{point: point}
	err := f.replay(curve.Condition, segmentsOf(f.Results), []pick{pickOf(f.Results, curve.Engine, point)}, func(_ int, h hearing) {
		for _, k := range h.Keywords {
			s.files, s.heard = append(s.files, k.File), append(s.heard, len(h.within(k)) > 0)
		}
	})
	if err != nil {
		return s, fmt.Errorf("%s: %w", f.dir, err)
	}
	return s, nil
}
