package scheduler

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A storedRun is a folder that a job wrote.
type storedRun struct {
	// name is JOB/TIME.
	name string
	size int64
}

// prune deletes the oldest runs until all fit the limit. It follows no link, and
// deletes only the files that the configured jobs wrote.
func (s *Scheduler) prune() {
	keep := s.needed()
	runs := s.storedRuns()
	var total int64
	for _, run := range runs {
		total += run.size
	}
	for _, run := range runs {
		if total <= s.limit || keep[run.name] {
			continue
		}
		if err := report.Remove(filepath.Join(s.RunsDir(), run.name)); err != nil {
			s.log.Error("cannot prune an old run", "run", run.name, "reason", err)
			continue
		}
		s.log.Info("pruned an old run", "run", run.name)
		total -= run.size
	}
}

// storedRuns lists the runs of the configured jobs, oldest first.
func (s *Scheduler) storedRuns() (runs []storedRun) {
	for _, j := range s.Status() {
		dir := filepath.Join(s.RunsDir(), j.Name)
		if !isFolder(dir) {
			continue
		}
		entries, _ := os.ReadDir(dir) // what cannot be listed cannot be pruned
		for _, e := range entries {
			if _, err := time.Parse(runName, e.Name()); err != nil || !e.IsDir() {
				continue
			}
			run := filepath.Join(dir, e.Name())
			if len(report.FilesOf(run)) > 0 {
				runs = append(runs, storedRun{filepath.Join(j.Name, e.Name()), size(run)})
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b storedRun) int { return strings.Compare(filepath.Base(a.name), filepath.Base(b.name)) })
	return runs
}

// isFolder is false for a link to one.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// needed holds each job's last results, unfinished run and baseline, as JOB/RUN.
func (s *Scheduler) needed() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	keep := map[string]bool{}
	for _, e := range s.jobs {
		keep[filepath.Join(e.Name, e.Run)] = true
		keep[filepath.Join(e.Name, e.Unfinished)] = true
		if b := e.config.Baseline; b != nil {
			run := store.FolderOf(b.Run)
			if target, err := filepath.EvalSymlinks(run); err == nil {
				run = target
			}
			keep[filepath.Join(filepath.Base(filepath.Dir(run)), filepath.Base(run))] = true
		}
	}
	return keep
}

func size(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err == nil {
			if info, err := d.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
