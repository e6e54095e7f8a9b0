package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A Summary averages runs of different keywords. It is stored as summary.json.
type Summary struct {
	Format int          `json:"format"`
	Runs   []SummaryRun `json:"runs"`
	// Targets and Conditions are those that every run has.
	Targets    []float64 `json:"targets"`
	Conditions []string  `json:"conditions"`
	// Averages are grouped by condition, and within it ranked at RankedAt false alarms per hour.
	Averages []Average `json:"averages"`
	RankedAt float64   `json:"ranked_at"`
	// Notes are whole sentences on what was left out, and on what spoils the means.
	Notes []string `json:"notes"`
}

// A SummaryRun is one keyword's run.
type SummaryRun struct {
	Name    string `json:"name"`
	Keyword string `json:"keyword"`
	// Clips is the number of keyword clips.
	Clips             int     `json:"clips"`
	BackgroundSeconds float64 `json:"background_seconds"`
}

// An Average is one engine label in one condition, across keywords.
type Average struct {
	Engine    string `json:"engine"`
	Condition string `json:"condition"`
	// Rank is from 1. It is 0 for an engine with no mean at the summary's RankedAt.
	Rank  int    `json:"rank"`
	Means []Mean `json:"means"`
}

// A Mean is the miss rate at one target, with each keyword weighing the same.
type Mean struct {
	Target float64 `json:"target"`
	// MissRate and Interval are nil unless the engine reached the target with every keyword.
	// The interval is for the mean of these keywords, and says nothing of other words.
	MissRate *float64        `json:"miss_rate"`
	Interval *stats.Interval `json:"miss_rate_interval"`
	// Flagged means that some run's background is too short to resolve the target.
	Flagged bool `json:"flagged"`
	// Keywords are in the order of the summary's runs. One is nil where the engine did not run.
	Keywords []*Target `json:"keywords"`
}

// AveragesIn returns the averages of one condition, best first.
func (s *Summary) AveragesIn(condition string) []Average {
	return slices.DeleteFunc(slices.Clone(s.Averages), func(a Average) bool { return a.Condition != condition })
}

// Summarize averages runs, which names identify to the reader. It refuses a keyword that
// comes twice, runs under different trigger rules, and runs with no target or no condition in common.
func Summarize(runs []*Results, names []string) (*Summary, error) {
	if len(runs) == 0 || len(runs) != len(names) {
		return nil, errors.New("a summary needs at least one run, and a name for each")
	}
	s := &Summary{Format: Format, Notes: []string{}}
	var labels []string
	for i, r := range runs {
		if r == nil || len(r.Curves) == 0 {
			return nil, fmt.Errorf("%s has no results to average: no engine ran", names[i])
		}
		if !r.Curves[0].Points[0].HasMissRate() {
			return nil, fmt.Errorf("%s has no miss rates to average: it ran without positives", names[i])
		}
		if r.Options.Deploy != runs[0].Options.Deploy {
			return nil, fmt.Errorf("%s and %s are scored by different trigger rules, so their figures cannot be averaged: run both with the same --deploy", names[0], names[i])
		}
		for _, earlier := range s.Runs {
			if strings.EqualFold(earlier.Keyword, r.Keyword) {
				return nil, fmt.Errorf("%s and %s are both runs of %q: an average takes one run for each keyword, and compare takes two of the same", earlier.Name, names[i], r.Keyword)
			}
		}
		s.Runs = append(s.Runs, SummaryRun{names[i], r.Keyword, r.Corpus.Keywords, r.Corpus.BackgroundSeconds})
		for _, c := range r.Curves {
			labels = appendNew(labels, c.Engine)
		}
	}
	if err := s.findCommon(runs); err != nil {
		return nil, err
	}
	for _, condition := range s.Conditions {
		s.rank(runs, labels, condition)
	}
	s.addCaveats(runs, labels)
	return s, nil
}

func appendNew[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

// findCommon does not read a run at another run's target: a targeted sweep has few settings near it.
func (s *Summary) findCommon(runs []*Results) error {
	var targets []float64
	var conditions []string
	for _, r := range runs {
		for _, target := range r.Options.Targets {
			targets = appendNew(targets, target)
		}
		for _, c := range r.Curves {
			conditions = appendNew(conditions, c.Condition)
		}
	}
	slices.Sort(targets)
	for _, target := range targets {
		if i := slices.IndexFunc(runs, func(r *Results) bool { return !slices.Contains(r.Options.Targets, target) }); i >= 0 {
			s.note("The target of %g false alarms per hour is left out: %s lacks it.", target, s.Runs[i].Name)
		} else {
			s.Targets = append(s.Targets, target)
		}
	}
	for _, condition := range conditions {
		if i := slices.IndexFunc(runs, func(r *Results) bool { return len(r.CurvesIn(condition)) == 0 }); i >= 0 {
			s.note("The condition %s is left out: %s lacks it.", condition, s.Runs[i].Name)
		} else {
			s.Conditions = append(s.Conditions, condition)
		}
	}
	switch {
	case len(s.Targets) == 0:
		return errors.New("the runs have no false-alarm target in common: score them with the same --target")
	case len(s.Conditions) == 0:
		return errors.New("the runs have no condition in common")
	}
	return nil
}

func (s *Summary) note(format string, args ...any) {
	s.Notes = appendNew(s.Notes, fmt.Sprintf(format, args...))
}

// rank adds the averages of one condition, in the order that [Rank] gives a run's curves.
func (s *Summary) rank(runs []*Results, labels []string, condition string) {
	means := map[string][]Mean{}
	var curves []Curve
	for _, label := range labels {
		curve := Curve{Engine: label}
		for _, target := range s.Targets {
			m := meanOf(runs, label, condition, target)
			means[label] = append(means[label], m)
			curve.Targets = append(curve.Targets, Target{Target: target, MissRate: m.MissRate, Flagged: m.Flagged})
		}
		curves = append(curves, curve)
	}
	s.RankedAt = Rank(curves)
	for _, c := range curves {
		if !c.Targets[slices.Index(s.Targets, s.RankedAt)].Reached() {
			c.Rank = 0
		}
		s.Averages = append(s.Averages, Average{c.Engine, condition, c.Rank, means[c.Engine]})
	}
}

// meanOf combines the keywords' Wilson intervals by the method of variance
// estimates recovery, which stays sound at the rates near 0 that good engines have.
func meanOf(runs []*Results, label, condition string, target float64) Mean {
	m := Mean{Target: target, Keywords: make([]*Target, len(runs))}
	for i, r := range runs {
		for _, c := range r.Curves {
			for _, t := range c.Targets {
				if t.Target != target {
					continue
				}
				m.Flagged = m.Flagged || t.Flagged
				if c.Engine == label && c.Condition == condition {
					m.Keywords[i] = &t
				}
			}
		}
	}
	var sum, below, above float64
	for _, t := range m.Keywords {
		if t == nil || !t.Reached() || t.MissRateInterval == nil {
			return m
		}
		sum += *t.MissRate
		below = math.Hypot(below, *t.MissRate-t.MissRateInterval.Low)
		above = math.Hypot(above, t.MissRateInterval.High-*t.MissRate)
	}
	n := float64(len(runs))
	m.MissRate = new(sum / n)
	m.Interval = &stats.Interval{Low: max(0, (sum-below)/n), High: min(1, (sum+above)/n)}
	return m
}

// addCaveats keeps what each run says beside its figures, and says where the runs differ in more than the keyword.
func (s *Summary) addCaveats(runs []*Results, labels []string) {
	first := map[string]Engine{}
	for i, r := range runs {
		name := s.Runs[i].Name
		for _, warning := range r.Warnings {
			s.note("%s: %s", name, warning)
		}
		for _, p := range r.Failed {
			s.note("%s: %s failed: %s.", name, p.Engine, p.Reason)
		}
		if r.Options.Room != runs[0].Options.Room || r.Options.TailSeconds != runs[0].Options.TailSeconds {
			s.note("%s differs from %s in its room or its tail.", name, s.Runs[0].Name)
		}
		for _, e := range r.Engines {
			if !slices.Contains(labels, e.Engine) {
				continue
			}
			if seen, ok := first[e.Engine]; !ok {
				first[e.Engine] = e
			} else if seen.Version != e.Version || seen.Runtime != e.Runtime {
				s.note("%s is not the same version and runtime in every run.", e.Engine)
			}
			if e.Note != "" {
				s.note("%s is %s.", e.Engine, e.Note)
			}
		}
	}
}
