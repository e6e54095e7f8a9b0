package bench

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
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
		if err := store.CheckSubfolder(r.opts.Out, store.ClipsFolder); err != nil {
			return err
		}
	}
	if r.opts.Room != nil {
		if err := store.CheckSubfolder(r.opts.Out, store.TakesFolder); err != nil {
			return err
		}
	}
	_, err := r.inventory()
	return err
}

// checkRunFolder is what a run and a merge both ask of their folder.
func checkRunFolder(dir string, engines, conditions []string) error {
	if err := store.CheckRunFolder(dir); err != nil {
		return err
	}
	return report.CheckFolder(dir, engines, conditions)
}

// resumable adds to the error for a full disk what to do about it.
func resumable(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w\nThe disk is full. Make room, and the same command goes on where this one stopped", err)
	}
	return err
}
