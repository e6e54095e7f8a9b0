// Package scheduler runs the appliance's measurements one at a time, on their
// schedules or on request, and keeps their results.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A Scheduler owns the jobs' state and the folder of runs.
type Scheduler struct {
	dir   string
	limit int64
	log   *slog.Logger
	wake  chan struct{}
	// stateFile is the path that the jobs' state is stored under.
	stateFile string
	now       func() moment

	mu    sync.Mutex
	jobs  []*entry
	queue []*entry
}

type entry struct {
	config config.Job
	saved
	// sinceUptime is the uptime at Since if that was in this process, and otherwise 0: its start.
	sinceUptime   time.Duration
	sinceThisBoot bool
	// waiters get the outcome of the run that is queued or running.
	waiters []chan metrics.Job
}

// maxTries bounds the attempts at a run that the process does not survive, since the job may be what kills it.
const maxTries = 4

// New restores the state of the configured jobs.
func New(c *config.Config, log *slog.Logger) *Scheduler { return newWithClock(c, log, time.Now) }

func newWithClock(c *config.Config, log *slog.Logger, wall func() time.Time) *Scheduler {
	s := &Scheduler{dir: c.StateDir, limit: int64(c.MaxRunsSize), log: log, wake: make(chan struct{}, 1)}
	started := time.Now()
	s.now = func() moment { return moment{wall().Round(0), time.Since(started)} }
	stored := s.load()
	for _, j := range c.Jobs {
		e := &entry{config: j, saved: stored[j.Name]}
		if e.Kind != j.Kind() {
			e.saved = saved{}
		}
		s.jobs = append(s.jobs, e)
		s.restore(e)
	}
	return s
}

func (s *Scheduler) restore(e *entry) {
	now, was := s.now(), e.State
	e.Name = e.config.Name
	e.Kind = e.config.Kind()
	e.State = metrics.JobIdle
	e.Progress = 0
	s.restoreResults(e)
	// Counting from the stored time makes up for a run that came due while the device was off.
	if e.Since.IsZero() {
		e.restart(now)
	}
	e.plan(now)
	if was == metrics.JobRunning {
		e.Killed++
	}
	switch {
	case e.Killed >= maxTries:
		e.Error = fmt.Sprintf("serve was killed or lost power %d times in a row during this job, so it waits for its schedule or a start by hand", e.Killed)
		e.Finished = now.wall
		e.Killed = 0
		s.log.Error("job failed", "job", e.Name, "reason", e.Error)
	case e.Interrupted, was == metrics.JobRunning, was == metrics.JobQueued:
		s.enqueue(e)
	}
}

// RunsDir holds a folder for each job, with a folder for each of its runs.
func (s *Scheduler) RunsDir() string { return filepath.Join(s.dir, "runs") }

// Status may be called at any time. The results in it must not be changed.
func (s *Scheduler) Status() []metrics.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := make([]metrics.Job, len(s.jobs))
	for i, e := range s.jobs {
		status[i] = e.Job
	}
	return status
}

// Start queues a job, unless it is queued or running already. The channel gets its state when that run ends.
func (s *Scheduler) Start(name string) (<-chan metrics.Job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, e := range s.jobs {
		names = append(names, e.Name)
		if e.Name == name {
			done := make(chan metrics.Job, 1)
			e.waiters = append(e.waiters, done)
			s.enqueue(e)
			return done, nil
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("there is no job %q, nor any other: add it under jobs in the configuration, and restart serve", name)
	}
	return nil, fmt.Errorf("there is no job %q; the jobs are: %s", name, strings.Join(names, ", "))
}

func (s *Scheduler) enqueue(e *entry) {
	if e.State != metrics.JobIdle {
		return
	}
	e.State, s.queue = metrics.JobQueued, append(s.queue, e)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Run runs jobs until ctx ends. It calls pause before a job, and resume once none is left.
func (s *Scheduler) Run(ctx context.Context, pause, resume func()) {
	s.update(func() {})
	s.prune()
	for paused := false; ctx.Err() == nil; {
		e, wait, corrected := s.next(s.now())
		if corrected {
			s.update(func() {})
		}
		if e == nil {
			if paused {
				resume()
				paused = false
			}
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(wait):
			}
			continue
		}
		if !paused {
			pause()
			paused = true
		}
		s.perform(ctx, e)
		debug.FreeOSMemory()
	}
}

// next takes the next job off the queue, or says how long to wait for one.
// If the clock has jumped, the state has been corrected and must be stored.
func (s *Scheduler) next(now moment) (_ *entry, wait time.Duration, corrected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Timers do not follow the wall clock when it is set, so it is read every minute.
	wait = time.Minute
	for _, e := range s.jobs {
		corrected = e.plan(now) || corrected
		if e.Next.IsZero() {
			continue
		}
		wait = min(wait, e.Next.Sub(now.wall))
		if !e.Next.After(now.wall) {
			s.enqueue(e)
		}
	}
	if len(s.queue) == 0 {
		return nil, wait, corrected
	}
	e := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	return e, 0, corrected
}

// update changes the state, and stores it.
func (s *Scheduler) update(change func()) {
	s.mu.Lock()
	change()
	state := map[string]saved{}
	for _, e := range s.jobs {
		state[e.Name] = e.saved
	}
	s.mu.Unlock()
	if err := store.WriteJSON(s.dir, filepath.Base(s.stateFile), stateJSON{metrics.Format, state}); err != nil {
		s.log.Error("cannot save the jobs' state", "reason", err)
	}
}

func (s *Scheduler) perform(ctx context.Context, e *entry) {
	log, started := s.log.With("job", e.Name), s.now()
	log.Info("job started")
	s.update(func() {
		e.State = metrics.JobRunning
		e.Interrupted = false
		e.restart(started)
	})
	out, err := s.measure(ctx, e, log)
	if errors.Is(err, errStale) {
		log.Warn("the unfinished run is set aside, and the job starts again", "reason", err)
		s.update(func() { e.Unfinished = "" })
		out, err = s.measure(ctx, e, log)
	}
	if ctx.Err() != nil && err != nil {
		log.Info("job interrupted; it goes on at the next start")
		s.update(func() { e.State, e.Interrupted = metrics.JobIdle, true })
		return
	}
	if err == nil {
		err = out.failure()
	}
	var waiters []chan metrics.Job
	var final metrics.Job
	s.update(func() {
		e.finish(started, s.now(), out, err)
		final, waiters, e.waiters = e.Job, e.waiters, nil
	})
	if err != nil {
		log.Error("job failed", "reason", err)
	} else {
		log.Info("job finished", "seconds", int(final.Seconds))
	}
	s.prune()
	for _, done := range waiters {
		done <- final
	}
}

// finish records a run that has come to an end. One that gave no results leaves the last in place.
func (e *entry) finish(started, now moment, out outcome, err error) {
	e.State = metrics.JobIdle
	e.Progress = 0
	e.Killed = 0
	e.Finished = now.wall
	e.Seconds = (now.uptime - started.uptime).Seconds()
	if out != (outcome{}) {
		e.Run, e.Unfinished = e.Unfinished, ""
		e.Bench, e.Profile, e.Check, e.Comparison = out.bench, out.profile, out.check, out.comparison
	}
	if err != nil {
		e.Error = err.Error()
	} else {
		e.Error, e.LastSuccess = "", now.wall
	}
	// A job that outlasts its interval would otherwise never let the watch run.
	e.plan(now)
	if e.Next.Before(now.wall) {
		e.restart(now)
		e.plan(now)
	}
}
