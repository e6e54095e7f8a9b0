package report

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/metrics/store"
)

// Remove deletes what a run wrote into a folder, and then each folder that this leaves empty. It follows
// no link. Other files stay, and so does all of a folder that holds no run that this release reads.
func Remove(dir string) error {
	files := FilesOf(dir)
	if slices.Contains(files, store.ManifestFile) {
		files = slices.Concat(store.TakeFiles(dir), []string{store.JournalFile}, files)
	}
	for _, name := range files {
		if store.CheckReplaceable(dir, []string{name}, []string{name}) != nil {
			continue // a link has taken its place
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(files) == 0 {
		return nil
	}
	for _, folder := range []string{store.TakesFolder, store.ClipsFolder, store.PlotsFolder, ""} {
		path := filepath.Join(dir, folder)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // it fails for a folder that someone has put a file in
		}
	}
	return nil
}
