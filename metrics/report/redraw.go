package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Redraw is [WriteFolder] for the results of a finished run. out is the run's own folder, or
// one that holds no other run, and then gets the clips that the page plays.
func Redraw(run, out string, r *metrics.Results) error {
	from, _ := os.Stat(run)
	if to, err := os.Stat(out); err != nil || !os.SameFile(from, to) {
		if err := checkFree(out); err != nil {
			return err
		}
		if err := checkRunFiles(out, filesFor(r)); err != nil {
			return err
		}
		if err := copyClips(run, out, ClipsOf(r)); err != nil {
			return err
		}
	}
	return WriteFolder(out, r)
}

// checkFree allows only what an earlier Redraw wrote to be replaced.
func checkFree(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, store.ManifestFile)); err == nil {
		return fmt.Errorf("%s holds another run: choose another folder", dir)
	}
	if _, err := store.ReadResults(dir); err != nil {
		for _, name := range []string{store.ResultsFile, store.PageFile} {
			if store.Exists(dir, name) {
				return fmt.Errorf("%s holds a %s that is not a run's: choose another folder", dir, name)
			}
		}
	}
	return nil
}

// copyClips puts the named clips in the place of those that an earlier Redraw copied.
func copyClips(from, to string, names []string) error {
	var ours []string
	if old, err := store.ReadResults(to); err == nil {
		ours = ClipsOf(old)
	}
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	names = slices.DeleteFunc(names, func(name string) bool { return !playable(source, name) })
	if err := store.CheckReplaceable(to, names, slices.Concat(ours, copiesIn(to, source, names))); err != nil {
		return err
	}
	removeStale(to, ours, names)
	for _, name := range names {
		if err := copyClip(source, to, name); err != nil {
			return err
		}
	}
	return os.MkdirAll(to, 0o755)
}

// copiesIn lists the clips that dir has already, as after a Redraw that was interrupted.
func copiesIn(dir string, source *os.Root, names []string) (copies []string) {
	for _, name := range names {
		there, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		if content, err := source.ReadFile(name); err == nil && bytes.Equal(content, there) {
			copies = append(copies, name)
		}
	}
	return copies
}

func copyClip(source *os.Root, to, name string) error {
	content, err := source.ReadFile(name)
	if err != nil {
		return err
	}
	return store.Write(to, name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
