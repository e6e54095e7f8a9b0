package bench

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/metrics/report"
)

// Remove deletes what a run wrote into a folder, and then each folder that this leaves empty. It follows
// no link. Other files stay, and so does all of a folder that holds no run that this release reads.
func Remove(dir string) error {
	files := report.FilesOf(dir)
	if slices.Contains(files, report.ManifestFile) {
		files = slices.Concat(takeFiles(dir), []string{journalFile}, files)
	}
	for _, name := range files {
		if report.CheckReplaceable(dir, []string{name}, []string{name}) != nil {
			continue // a link has taken its place
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(files) == 0 {
		return nil
	}
	for _, folder := range []string{takesFolder, report.ClipsFolder, report.PlotsFolder, ""} {
		path := filepath.Join(dir, folder)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // it fails for a folder that someone has put a file in
		}
	}
	return nil
}

// takeFiles lists the recordings of an acoustic run, and then the list of them.
func takeFiles(dir string) (files []string) {
	inv, err := readInventory(dir, "any room")
	if err != nil {
		return nil
	}
	for _, t := range inv.Takes {
		files = append(files, t.file())
	}
	return append(files, inventoryFile)
}
