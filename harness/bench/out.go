package bench

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/piwwbench/piwwbench/metrics/report"
)

// checkOut refuses, before anything is computed or written, a folder in which the run would replace what is not its own.
func (r *run) checkOut() error {
	var engines, conditions []string
	for _, e := range r.entrants {
		if e.listener == "" {
			engines = append(engines, e.Label)
		}
	}
	for _, c := range r.conditions {
		conditions = append(conditions, c.String())
	}
	if err := checkRunFolder(r.opts.Out, engines, conditions); err != nil {
		return err
	}
	if r.opts.Playable > 0 {
		if err := report.CheckSubfolder(r.opts.Out, report.ClipsFolder); err != nil {
			return err
		}
	}
	if r.opts.Room != nil {
		if err := report.CheckSubfolder(r.opts.Out, takesFolder); err != nil {
			return err
		}
	}
	_, err := readInventory(r.opts.Out, r.opts.roomName())
	return err
}

// checkRunFolder is what a run and a merge both ask of their folder.
func checkRunFolder(dir string, engines, conditions []string) error {
	if _, err := os.Stat(filepath.Join(dir, report.ManifestFile)); err != nil {
		if err := refuseOrphans(dir); err != nil {
			return err
		}
		// An empty journal is from a run that stopped before its manifest.
		names := []string{report.ManifestFile, journalFile}
		if err := report.CheckReplaceable(dir, names, []string{journalFile}); err != nil {
			return err
		}
	}
	return report.CheckFolder(dir, engines, conditions)
}

func refuseOrphans(dir string) error {
	for _, name := range []string{report.ResultsFile, report.PageFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s holds a %s but no %s, so it is not a run that can go on: choose another folder", dir, name, report.ManifestFile)
		}
	}
	return nil
}
