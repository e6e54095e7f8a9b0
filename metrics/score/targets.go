package score

import (
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// CheckTargets returns targets, in false alarms per hour, in ascending order.
func CheckTargets(targets []float64) ([]float64, error) {
	for _, t := range targets {
		if inRange := t >= 1e-6 && t <= 3600; !inRange {
			return nil, fmt.Errorf("a target of %g false alarms per hour is outside 0.000001 to 3600", t)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(targets))), nil
}

// Retarget reads a finished run's curves off at other targets. [Advise] and [Explain] must follow.
func Retarget(f *store.Finished, targets []float64) (err error) {
	if f.Options.Targets, err = CheckTargets(targets); err != nil {
		return err
	}
	if err := checkAnswers(f, targets...); err != nil {
		return err
	}
	f.Advice = nil
	rank(f.Results)
	return nil
}

// checkAnswers refuses a target that a targeted sweep has left settings out for.
func checkAnswers(f *store.Finished, targets ...float64) error {
	for _, target := range targets {
		if exact := f.Options.TargetedAt; exact != nil && (target < exact.Low || target > exact.High) {
			return fmt.Errorf("%s is a targeted sweep, which answers from %g to %g false alarms per hour: for %g, run its bench command with that --target",
				f.Dir, exact.Low, exact.High, target)
		}
	}
	return nil
}

// rank reads the targets off the curves' points, and orders the curves.
func rank(r *metrics.Results) {
	ranked := []metrics.Curve{}
	for _, condition := range r.Conditions {
		curves := r.CurvesIn(condition.Name)
		for i, c := range curves {
			curves[i] = c.At(r.Options.Targets, r.Corpus.BackgroundSeconds)
		}
		r.RankedAt = metrics.Rank(curves)
		ranked = append(ranked, curves...)
	}
	r.Curves = ranked
}
