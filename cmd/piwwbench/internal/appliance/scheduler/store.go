package scheduler

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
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
	// Killed counts the attempts at the current run that the process did not survive.
	Killed int `json:"killed,omitempty"`
}

type stateJSON struct {
	Format int              `json:"format"`
	Jobs   map[string]saved `json:"jobs"`
}

// load reads the state, and chooses the file that it is stored in. A file that is damaged
// or from a newer release must neither keep the device from listening nor be written over,
// so it is passed over for jobs.2.json, and so on.
func (s *Scheduler) load() map[string]saved {
	s.stateFile = filepath.Join(s.dir, stateFile)
	for next := 2; ; next++ {
		if _, err := os.Lstat(s.stateFile); err != nil {
			return nil
		}
		jobs, err := readState(s.stateFile)
		if err == nil {
			return jobs
		}
		other := filepath.Join(s.dir, fmt.Sprintf("jobs.%d.json", next))
		s.log.Warn("cannot read the jobs' state, so the file is left as it is", "file", s.stateFile, "reason", err, "using", other)
		s.stateFile = other
	}
}

func readState(path string) (map[string]saved, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	state, err := metrics.Decode[stateJSON](text)
	if err != nil {
		return nil, err
	}
	return state.Jobs, nil
}

func (s *Scheduler) restoreResults(e *entry) {
	if e.Run == "" {
		return
	}
	dir := filepath.Join(s.RunsDir(), e.Name, e.Run)
	var err error
	switch {
	case e.config.Check != nil:
		e.Check, err = store.ReadJSON[metrics.Check](dir, store.CheckFile)
	case e.config.Profile != nil:
		e.Profile, err = store.ReadJSON[metrics.Profile](dir, store.ProfileFile)
	default:
		e.Bench, err = store.ReadResults(dir)
	}
	if e.Bench != nil {
		e.Profile = e.Bench.Profile
		if e.config.Baseline != nil {
			e.Comparison, _ = store.ReadJSON[metrics.Comparison](dir, store.ComparisonFile) // the run may be from before the baseline
		}
	}
	if err != nil {
		s.log.Warn("cannot read a job's last results", "job", e.Name, "reason", err)
		e.Run = ""
	}
}
