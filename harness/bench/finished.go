package bench

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// A finished run is read from its folder, without its datasets or its engines.
type finished struct {
	*metrics.Results
	dir string
	// journal is nil when the firings are not at hand, and noJournal then says why.
	*journal
	noJournal error
}

// openFinished refuses a shard, whose part of the corpus gives no figures.
func openFinished(name string) (*finished, error) {
	f, err := openFolder(name)
	if err == nil && f.Shard != nil {
		f.close()
		return nil, fmt.Errorf("%s is shard %d of %d: join the shards with merge first", f.dir, f.Shard.Index, f.Shard.Count)
	}
	return f, err
}

func openFolder(name string) (*finished, error) {
	f := &finished{dir: report.FolderOf(name)}
	var err error
	if f.Results, err = report.ReadFolder(f.dir); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(f.dir, report.ManifestFile)); err == nil {
			return nil, fmt.Errorf("the run in %s has not finished: run its bench command again", f.dir)
		}
		return nil, fmt.Errorf("%s is not a run's folder: it has no %s. Name the folder that bench wrote, its --out", f.dir, report.ResultsFile)
	}
	if err != nil {
		return nil, err
	}
	if len(f.Options.Targets) == 0 || slices.ContainsFunc(f.Curves, func(c metrics.Curve) bool { return len(c.Points) == 0 }) ||
		slices.ContainsFunc(f.Engines, func(e metrics.Engine) bool { return e.ID == "" }) {
		return nil, fmt.Errorf("%s is damaged: it lacks targets, points or an engine's id. Run its bench command again", filepath.Join(f.dir, report.ResultsFile))
	}
	if m, _ := readManifest(filepath.Join(f.dir, report.ManifestFile)); m.Reading == 0 {
		hideSecrets(f.Results)
	}
	file, err := os.Open(filepath.Join(f.dir, journalFile))
	if err != nil {
		f.noJournal = err
		return f, nil //nolint:nilerr // the figures can be read without it
	}
	if f.journal, err = readJournal(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

// hideSecrets keeps a plug-in's arguments, which earlier releases stored, out of what is written from their results.
func hideSecrets(r *metrics.Results) {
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

// answers refuses a target that a targeted sweep has left settings out for.
func (f *finished) answers(targets ...float64) error {
	for _, target := range targets {
		if exact := f.Options.TargetedAt; exact != nil && (target < exact.Low || target > exact.High) {
			return fmt.Errorf("%s is a targeted sweep, which answers from %g to %g false alarms per hour: for %g, run its bench command with that --target",
				f.dir, exact.Low, exact.High, target)
		}
	}
	return nil
}

func (f *finished) close() {
	if f.journal != nil {
		_ = f.file.Close()
	}
}

// Rescore reads a finished run, which needs neither its datasets nor its
// engines. With targets, its figures are read off at those in place of its own.
// Nothing is written: package metrics/report presents them.
func Rescore(dir string, targets []float64) (*metrics.Results, error) {
	f, err := openFinished(dir)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if len(targets) > 0 {
		if f.Options.Targets, err = checkTargets(targets); err != nil {
			return nil, err
		}
		if err := f.answers(targets...); err != nil {
			return nil, err
		}
		f.Contrasts = nil
		rank(f.Results)
	}
	detachSources(f.Results)
	if f.journal == nil {
		return f.Results, nil
	}
	if err := f.explain(f.Results); err != nil {
		return nil, fmt.Errorf("%s: %w", f.dir, err)
	}
	inv, err := readInventory(f.dir, f.Options.Room)
	if err != nil {
		return nil, err
	}
	_, err = f.attachClips(f.Results, inv, func(c cut) bool { return inv.has(c.path) })
	return f.Results, err
}
