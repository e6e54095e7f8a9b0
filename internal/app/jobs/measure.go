package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/internal/app/config"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func kindOf(j config.Job) string {
	if j.Bench != nil {
		return "bench"
	}
	return "profile"
}

// errStale means that an unfinished run cannot be resumed.
var errStale = errors.New("the unfinished run is of another corpus")

type outcome struct {
	bench   *metrics.Results
	profile *metrics.Profile
}

func (o outcome) failure() error {
	if o.bench != nil {
		return o.bench.Failure()
	}
	return o.profile.Failure()
}

// measure runs the job in its unfinished folder, which it names if there is none.
func (s *Scheduler) measure(ctx context.Context, e *entry, log *slog.Logger) (outcome, error) {
	resuming := e.Unfinished != ""
	if !resuming {
		s.update(func() { e.Unfinished = time.Now().UTC().Format(runName) })
	}
	dir := filepath.Join(s.RunsDir(), e.Name, e.Unfinished)
	progress := func(share float64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		e.Progress = share
	}
	if e.config.Profile != nil {
		opts, err := e.config.Profile.Options(log)
		if err != nil {
			return outcome{}, err
		}
		opts.Progress = progress
		p, err := profile.Run(ctx, opts)
		if err == nil {
			err = os.MkdirAll(dir, 0o755)
		}
		if err == nil {
			err = report.WriteProfile(dir, p)
		}
		if err != nil {
			return outcome{}, err
		}
		return outcome{profile: p}, nil
	}
	opts, err := e.config.Bench.Options()
	if err != nil {
		return outcome{}, err
	}
	opts.Out, opts.Log = dir, log
	opts.Progress = func(p bench.Progress) { progress(p.Share()) }
	results, err := bench.Run(ctx, opts)
	if resuming && errors.Is(err, bench.ErrOtherRun) {
		return outcome{}, fmt.Errorf("%w: %w", errStale, err)
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{results, results.Profile}, nil
}
