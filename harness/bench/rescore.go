package bench

import (
	"fmt"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// hideSecrets keeps a plug-in's arguments, which earlier releases stored, out of what is written from their results.
func hideSecrets(r *store.Finished) {
	if !r.MayHoldSecrets() {
		return
	}
	hide := func(e *metrics.Engine) {
		if spec, err := engines.ParseSpec(e.Spec); err == nil {
			e.Spec = spec.Shown().String()
		}
	}
	for i := range r.Engines {
		hide(&r.Engines[i])
	}
	if r.Profile != nil {
		for i := range r.Profile.Engines {
			hide(&r.Profile.Engines[i].Engine)
		}
	}
}

// Rescore reads a finished run, which needs neither its datasets nor its
// engines. With targets, its figures are read off at those in place of its own.
// Nothing is written: package metrics/report presents them.
func Rescore(dir string, targets []float64) (*metrics.Results, error) {
	f, err := store.OpenFinished(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	hideSecrets(f)
	if len(targets) > 0 {
		if err := score.Retarget(f, targets); err != nil {
			return nil, err
		}
	}
	detachSources(f.Results)
	// Stored advice knew the firings, so it is better than what the counts alone give.
	if f.Journal != nil || f.Advice == nil {
		if err := score.Advise(f.Results, f.Journal); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Dir, err)
		}
	}
	addLines(f.Results)
	if f.Journal == nil {
		return f.Results, nil
	}
	if err := score.Explain(f.Results, f.Journal); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Dir, err)
	}
	inv, err := store.ReadInventory(f.Dir, f.Options.Room)
	if err != nil {
		return nil, err
	}
	_, err = attachClips(f.Results, f.Journal, inv, func(c cut) bool { return store.Exists(f.Dir, c.path) })
	return f.Results, err
}
