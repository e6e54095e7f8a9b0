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
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/internal/app/config"
	"github.com/piwwbench/piwwbench/internal/job"
	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/metrics"
)

// errStale means that an unfinished run cannot be resumed.
var errStale = errors.New("the unfinished run is of another corpus")

type outcome struct {
	bench   *metrics.Results
	profile *metrics.Profile
	check   *metrics.Check
	// comparison goes with bench.
	comparison *metrics.Comparison
}

func (o outcome) failure() error {
	if o.bench != nil {
		return errors.Join(o.bench.Failure(), o.comparison.Failure())
	}
	if o.check != nil {
		return o.check.Failure()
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
	if e.config.Check != nil {
		return runCheck(ctx, e.config.Check, dir, log, progress)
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
	out := outcome{bench: results, profile: results.Profile}
	if b := e.config.Baseline; b != nil {
		if out.comparison, err = compare(b, dir); err != nil {
			return out, fmt.Errorf("comparing with the baseline: %w", err)
		}
	}
	return out, nil
}

func compare(b *config.Baseline, dir string) (*metrics.Comparison, error) {
	opts := bench.CompareOptions{Target: b.Target, CostMargin: float64(b.CostMargin)}
	if b.NoCost {
		opts.CostMargin = -1
	}
	c, err := bench.Compare(b.Run, dir, opts)
	if err != nil {
		return nil, err
	}
	return c, report.WriteComparison(dir, c)
}

func runCheck(ctx context.Context, c *job.Check, dir string, log *slog.Logger, progress func(float64)) (outcome, error) {
	scenarios, opts, err := c.Options()
	if err != nil {
		return outcome{}, err
	}
	begun := map[string]bool{}
	opts.Log, opts.OnResult = log, func(r metrics.ScenarioResult) {
		begun[r.Name] = true
		progress(float64(len(begun)) / float64(len(scenarios)))
	}
	result, err := scenario.Run(ctx, scenarios, opts)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err == nil {
		err = report.WriteCheck(dir, result)
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{check: result}, nil
}
