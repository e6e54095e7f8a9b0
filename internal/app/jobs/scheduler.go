// Package jobs runs the appliance's measurements one at a time, on their
// schedules or on request, and keeps their results.
package jobs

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

	"github.com/piwwbench/piwwbench/internal/app/config"
	"github.com/piwwbench/piwwbench/metrics"
)

// A Scheduler owns the jobs' state and the folder of runs.
type Scheduler struct {
	dir   string
	limit int64
	log   *slog.Logger
	wake  chan struct{}
	// stateFile is the path that the jobs' state is stored under.
	stateFile string

	mu    sync.Mutex
	jobs  []*entry
	queue []*entry
}

type entry struct {
	config config.Job
	saved
	// waiters get the outcome of the run that is queued or running.
	waiters []chan metrics.Job
}

// New restores the state of the configured jobs.
func New(c *config.Config, log *slog.Logger) *Scheduler {
	s := &Scheduler{dir: c.StateDir, limit: int64(c.MaxRunsSize), log: log, wake: make(chan struct{}, 1)}
	stored, now := s.load(), time.Now()
	for _, j := range c.Jobs {
		e := &entry{config: j, saved: stored[j.Name]}
		if e.Kind != j.Kind() {
			e.saved = saved{}
		}
		e.Name, e.Kind, e.State, e.Progress = j.Name, j.Kind(), metrics.JobIdle, 0
		s.restoreResults(e)
		// Counting from the stored time makes up for a run that came due while the device was off.
		if e.Since.IsZero() {
			e.Since = now
		}
		e.plan(now)
		s.jobs = append(s.jobs, e)
		if e.Interrupted {
			s.enqueue(e)
		}
	}
	return s
}

func (e *entry) plan(now time.Time) {
	// A Pi has no clock of its own, and may start out in the past.
	if e.Since.After(now) {
		e.Since = now
	}
	e.Next = time.Time{}
	if e.config.Schedule.Schedule != nil {
		e.Next = e.config.Schedule.Next(e.Since.Local())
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
		e, wait := s.next(time.Now())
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
func (s *Scheduler) next(now time.Time) (*entry, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Timers do not follow the wall clock when it is set, so it is read every minute.
	wait := time.Minute
	for _, e := range s.jobs {
		e.plan(now)
		if e.Next.IsZero() {
			continue
		}
		wait = min(wait, e.Next.Sub(now))
		if !e.Next.After(now) {
			s.enqueue(e)
		}
	}
	if len(s.queue) == 0 {
		return nil, wait
	}
	e := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	return e, 0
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
	if err := s.store(state); err != nil {
		s.log.Error("cannot save the jobs' state", "reason", err)
	}
}

func (s *Scheduler) perform(ctx context.Context, e *entry) {
	log, started := s.log.With("job", e.Name), time.Now()
	log.Info("job started")
	// Interrupted is cleared first, so that a job that kills the process is not retried at every start.
	s.update(func() { e.State, e.Interrupted, e.Since = metrics.JobRunning, false, started })
	out, err := s.measure(ctx, e, log)
	if errors.Is(err, errStale) {
		log.Info("the corpus has changed, so the unfinished run starts again")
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
		e.finish(started, out, err)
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
func (e *entry) finish(started time.Time, out outcome, err error) {
	now := time.Now()
	e.State, e.Progress = metrics.JobIdle, 0
	e.Finished, e.Seconds = now, now.Sub(started).Seconds()
	if out != (outcome{}) {
		e.Run, e.Unfinished = e.Unfinished, ""
		e.Bench, e.Profile, e.Check, e.Comparison = out.bench, out.profile, out.check, out.comparison
	}
	if err != nil {
		e.Error = err.Error()
	} else {
		e.Error, e.LastSuccess = "", now
	}
	// A job that outlasts its interval would otherwise never let the watch run.
	e.plan(now)
	if e.Next.Before(now) {
		e.Since = now
		e.plan(now)
	}
}
