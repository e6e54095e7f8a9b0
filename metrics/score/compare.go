package score

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// DefaultCostMargin is the share by which an engine's cost may grow.
const DefaultCostMargin = 0.5

// CompareOptions say which curves are compared, and what counts as a regression.
type CompareOptions struct {
	// Target, in false alarms per hour, chooses each engine's advised setting. Zero is the one that the old run is ranked at.
	Target float64
	// CostMargin is DefaultCostMargin when zero. When it is negative, cost is not compared.
	CostMargin float64

	// Engines, Conditions and Listeners name the old run's curves to compare. An
	// empty list stands for all that it has, and a name that it lacks is an error.
	// An engine is a label, or OLD=NEW for one that has another label in the new
	// run. The listener NoListener leaves only the engines by themselves.
	Engines, Conditions, Listeners []string
	// NoNegatives leaves near misses out.
	NoNegatives bool
}

// Compare asks whether the run in one folder is worse than that in another. It
// pairs curves by label, listener and condition. Whatever the old run measured and
// the new one did not fails the comparison. The error is for runs that cannot be compared.
func Compare(oldDir, newDir string, opts CompareOptions) (*metrics.Comparison, error) {
	before, err := openComparable(oldDir)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	after, err := openComparable(newDir)
	if err != nil {
		return nil, err
	}
	defer after.Close()

	opts.Conditions = before.expand(opts.Conditions)
	c := comparer{before: before, after: after, opts: opts, Comparison: &metrics.Comparison{
		Format: metrics.Format, Old: before.Dir, New: after.Dir,
		Target: cmp.Or(opts.Target, before.RankedAt, 1), CostMargin: cmp.Or(opts.CostMargin, DefaultCostMargin),
		Pairs: []metrics.Pair{}, Costs: []metrics.CostChange{}, Missing: []metrics.Missing{}, Notes: []string{},
	}}
	if err := c.checkRuns(); err != nil {
		return nil, err
	}
	matches, err := c.matchCurves()
	if err != nil {
		return nil, err
	}
	for _, m := range matches {
		if !slices.Contains(before.conditions, m.before.condition) {
			before.conditions = append(before.conditions, m.before.condition)
		}
	}
	after.conditions = before.conditions
	for _, m := range matches {
		if err := c.addPair(m); err != nil {
			return nil, err
		}
	}
	if after.Corpus.Synthetic {
		note(c.Comparison, "These runs had synthetic speech in them, which flatters a model that was trained on such voices.")
	}
	compareCost(c.Comparison, before.Profile, after.Profile)
	judge(c.Comparison)
	return c.Comparison, nil
}

// CheckBaseline reports what would keep any new run from being compared with the run in a folder.
func CheckBaseline(dir string, opts CompareOptions) error {
	f, err := openComparable(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	opts.Conditions = f.expand(opts.Conditions)
	_, partners, err := f.choose(opts)
	if err != nil {
		return err
	}
	// A run that can be compared at all can be compared with itself, under its own labels.
	opts.Engines = nil
	for label := range partners {
		opts.Engines = append(opts.Engines, label)
	}
	_, err = Compare(dir, dir, opts)
	return err
}

// A comparedRun is a finished run whose firings are at hand.
type comparedRun struct {
	*store.Finished
	table Table
	// advised holds each label's advised setting, in the conditions that are compared.
	advised    map[string]trial
	conditions []string
}

func openComparable(dir string) (*comparedRun, error) {
	f, err := store.OpenFinished(dir)
	if err != nil {
		return nil, err
	}
	if f.Journal == nil {
		return nil, fmt.Errorf("comparing goes clip by clip, so it needs each run's whole folder: %w", f.NoJournal)
	}
	return &comparedRun{Finished: f, table: NewTable(f.Results, f.Journal), advised: map[string]trial{}}, nil
}

// A comparer fills in a comparison of two runs.
type comparer struct {
	*metrics.Comparison
	before, after *comparedRun
	opts          CompareOptions
}

// note says a thing once, however many conditions give rise to it.
func note(c *metrics.Comparison, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}

func (c comparer) lack(m metrics.Missing) {
	if !slices.Contains(c.Missing, m) {
		c.Missing = append(c.Missing, m)
	}
}

// checkRuns refuses runs whose figures do not mean the same.
func (c comparer) checkRuns() error {
	if _, err := CheckTargets([]float64{c.Target}); err != nil {
		return err
	}
	for _, f := range []*comparedRun{c.before, c.after} {
		if err := checkAnswers(f.Finished, c.Target); err != nil {
			return err
		}
	}
	if a, b := c.before.Options.Deploy, c.after.Options.Deploy; a != b {
		const own = "piwwbench's own"
		return fmt.Errorf("%s and %s are scored by different trigger rules (%s and %s), so their figures cannot be compared: run both with the same --deploy",
			c.Old, c.New, cmp.Or(a, own), cmp.Or(b, own))
	}
	if reason := c.otherCorpus(); reason != "" {
		return fmt.Errorf("%s and %s are of different corpora (%s), so their figures cannot be compared: run both with the same keyword, datasets and seed", c.Old, c.New, reason)
	}
	return nil
}

func (c comparer) otherCorpus() string {
	a, b := c.before.Results, c.after.Results
	switch {
	case a.Keyword != b.Keyword:
		return fmt.Sprintf("the keywords %q and %q", a.Keyword, b.Keyword)
	case a.Options.Seed != b.Options.Seed || a.Options.TailSeconds != b.Options.TailSeconds:
		return "another seed or tail"
	case a.Options.Room != b.Options.Room:
		return "another room"
	case a.Corpus.Plan != b.Corpus.Plan:
		return "other positives or background"
	case len(a.Curves) == 0 || len(b.Curves) == 0:
		return "" // a run in which every engine failed has not rendered its audio
	}
	for _, x := range a.Conditions {
		for _, y := range b.Conditions {
			if x.Name == y.Name && x.Audio != y.Audio && allows(c.opts.Conditions, x.Name) {
				return "other audio in the condition " + x.Name
			}
		}
	}
	return ""
}
