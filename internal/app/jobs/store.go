package jobs

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/metrics"
)

const (
	stateFile = "jobs.json"
	// runName is the layout of a run folder's name, which sorts by time.
	runName = "20060102T150405.000Z"
)

// saved is what a restart keeps of a job.
type saved struct {
	metrics.Job
	// Since is what the schedule counts from: the last start, or when the job was first seen.
	Since time.Time `json:"since"`
	// Unfinished names a run that the job resumes. Interrupted means that it does so without waiting for its schedule.
	Unfinished  string `json:"unfinished,omitempty"`
	Interrupted bool   `json:"interrupted,omitempty"`
}

type stateJSON struct {
	Format int              `json:"format"`
	Jobs   map[string]saved `json:"jobs"`
}

// load gives an empty state for a damaged file, which must not keep the device from listening.
func (s *Scheduler) load() map[string]saved {
	var state stateJSON
	text, err := os.ReadFile(filepath.Join(s.dir, stateFile))
	if err == nil {
		err = json.Unmarshal(text, &state)
	}
	if err == nil {
		err = metrics.CheckFormat(state.Format)
	}
	if err == nil {
		return state.Jobs
	}
	if !errors.Is(err, fs.ErrNotExist) {
		s.log.Warn("cannot read the jobs' state, so they start afresh", "file", stateFile, "reason", err)
	}
	return nil
}

func (s *Scheduler) store(jobs map[string]saved) error {
	text, err := json.MarshalIndent(stateJSON{metrics.Format, jobs}, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(s.dir, stateFile), text, 0o644, renameio.WithTempDir(s.dir))
}

func (s *Scheduler) restoreResults(e *entry) {
	if e.Run == "" {
		return
	}
	dir := filepath.Join(s.RunsDir(), e.Name, e.Run)
	var err error
	switch {
	case e.config.Check != nil:
		e.Check, err = report.ReadCheck(dir)
	case e.config.Profile != nil:
		e.Profile, err = report.ReadProfile(dir)
	default:
		e.Bench, err = report.ReadFolder(dir)
	}
	if e.Bench != nil {
		e.Profile = e.Bench.Profile
		if e.config.Baseline != nil {
			e.Comparison, _ = report.ReadComparison(dir) // the run may be from before the baseline
		}
	}
	if err != nil {
		s.log.Warn("cannot read a job's last results", "job", e.Name, "reason", err)
		e.Run = ""
	}
}
