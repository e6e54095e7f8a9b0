package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/piwwbench/piwwbench/metrics"
)

// Redraw is [WriteFolder] for the results of a finished run. out is the run's own folder, or
// one that holds no other run, and then gets the clips that the page plays.
func Redraw(run, out string, r *metrics.Results) error {
	from, _ := os.Stat(run)
	if to, err := os.Stat(out); err != nil || !os.SameFile(from, to) {
		if err := checkFree(out); err != nil {
			return err
		}
		if err := copyClips(run, out); err != nil {
			return err
		}
	}
	return WriteFolder(out, r)
}

// checkFree allows only what an earlier Redraw wrote to be replaced.
func checkFree(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, ManifestFile)); err == nil {
		return fmt.Errorf("%s holds another run: choose another folder", dir)
	}
	if _, err := ReadFolder(dir); err != nil {
		for _, name := range []string{ResultsFile, PageFile} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return fmt.Errorf("%s holds a %s that is not a run's: choose another folder", dir, name)
			}
		}
	}
	return nil
}

func copyClips(from, to string) error {
	from, to = filepath.Join(from, ClipsFolder), filepath.Join(to, ClipsFolder)
	clips, _ := os.ReadDir(from)
	err := os.MkdirAll(to, 0o755)
	for _, clip := range clips {
		content, readErr := os.ReadFile(filepath.Join(from, clip.Name()))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(to, clip.Name()), content, 0o644))
	}
	return err
}
