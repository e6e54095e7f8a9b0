package jobs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/internal/report"
)

// prune deletes the oldest runs until all fit the limit. It touches no folder that it did not name.
func (s *Scheduler) prune() {
	keep := s.needed()
	all := os.DirFS(s.RunsDir())
	runs, _ := fs.Glob(all, "*/*")
	runs = slices.DeleteFunc(runs, func(run string) bool {
		_, err := time.Parse(runName, filepath.Base(run))
		return err != nil
	})
	slices.SortFunc(runs, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	var total int64
	sizes := map[string]int64{}
	for _, run := range runs {
		sizes[run] = size(all, run)
		total += sizes[run]
	}
	for _, run := range runs {
		if total <= s.limit || keep[run] {
			continue
		}
		if err := os.RemoveAll(filepath.Join(s.RunsDir(), run)); err != nil {
			s.log.Error("cannot prune an old run", "run", run, "reason", err)
			continue
		}
		s.log.Info("pruned an old run", "run", run)
		total -= sizes[run]
	}
}

// needed holds each job's last results, unfinished run and baseline, as JOB/RUN.
func (s *Scheduler) needed() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	keep := map[string]bool{}
	for _, e := range s.jobs {
		keep[filepath.Join(e.Name, e.Run)], keep[filepath.Join(e.Name, e.Unfinished)] = true, true
		if b := e.config.Baseline; b != nil {
			run := report.FolderOf(b.Run)
			if target, err := filepath.EvalSymlinks(run); err == nil {
				run = target
			}
			keep[filepath.Join(filepath.Base(filepath.Dir(run)), filepath.Base(run))] = true
		}
	}
	return keep
}

func size(files fs.FS, dir string) (bytes int64) {
	_ = fs.WalkDir(files, dir, func(_ string, d fs.DirEntry, err error) error {
		if err == nil {
			if info, err := d.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
