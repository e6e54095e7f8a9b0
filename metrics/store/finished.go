package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

// A Finished run is read from its folder, without its datasets or its engines.
type Finished struct {
	*metrics.Results
	Dir string
	// Journal is nil when the firings are not at hand, and NoJournal then says why.
	Journal   *Journal
	NoJournal error

	manifest   *Manifest
	noManifest error
}

// OpenFinished reads the run that a folder, its results or its page names. It refuses a shard, whose part of the corpus gives no figures.
func OpenFinished(name string) (*Finished, error) {
	f, err := openFolder(name)
	if err == nil && f.Shard != nil {
		f.Close()
		return nil, fmt.Errorf("%s is shard %d of %d: join the shards with merge first", f.Dir, f.Shard.Index, f.Shard.Count)
	}
	return f, err
}

func openFolder(name string) (*Finished, error) {
	f := &Finished{Dir: FolderOf(name)}
	var err error
	if f.Results, err = ReadResults(f.Dir); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(f.Dir, ManifestFile)); err == nil {
			return nil, fmt.Errorf("the run in %s has not finished: run its bench command again", f.Dir)
		}
		return nil, fmt.Errorf("%s is not a run's folder: it has no %s. Name the folder that bench wrote, its --out", f.Dir, ResultsFile)
	}
	if err != nil {
		return nil, err
	}
	if len(f.Options.Targets) == 0 || slices.ContainsFunc(f.Curves, func(c metrics.Curve) bool { return len(c.Points) == 0 }) ||
		slices.ContainsFunc(f.Engines, func(e metrics.Engine) bool { return e.ID == "" }) {
		return nil, fmt.Errorf("%s is damaged: it lacks targets, points or an engine's id. Run its bench command again", filepath.Join(f.Dir, ResultsFile))
	}
	f.manifest, f.noManifest = ReadJSON[Manifest](f.Dir, ManifestFile)
	file, err := os.Open(filepath.Join(f.Dir, JournalFile))
	if err != nil {
		f.NoJournal = err
		return f, nil //nolint:nilerr // the figures can be read without it
	}
	f.Journal, err = readJournal(file)
	return f, err
}

// MayHoldSecrets reports whether the results may be from a release that stored all of a plug-in's arguments.
func (f *Finished) MayHoldSecrets() bool { return f.manifest == nil || f.manifest.Reading == 0 }

// Close closes the journal.
func (f *Finished) Close() {
	if f.Journal != nil {
		_ = f.Journal.file.Close()
	}
}
