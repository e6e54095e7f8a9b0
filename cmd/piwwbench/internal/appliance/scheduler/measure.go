package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// errStale means that an unfinished run cannot be resumed.
var errStale = errors.New("it cannot be resumed")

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

// A run is one attempt at a job.
type run struct {
	dir      string
	resuming bool
	log      *slog.Logger
	progress func(share float64)
}

// measure runs the job in its unfinished folder, or in a new one if an earlier attempt left none.
func (s *Scheduler) measure(ctx context.Context, e *entry, log *slog.Logger) (outcome, error) {
	folder := func() string { return filepath.Join(s.RunsDir(), e.Name, e.Unfinished) }
	_, err := os.Stat(folder())
	resuming := e.Unfinished != "" && err == nil
	if !resuming {
		s.update(func() { e.Unfinished = time.Now().UTC().Format(runName) })
	}
	r := run{dir: folder(), resuming: resuming, log: log, progress: func(share float64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		e.Progress = share
	}}
	switch j := e.config; {
	case j.Check != nil:
		return r.check(ctx, j.Check)
	case j.Profile != nil:
		return r.profile(ctx, j.Profile)
	default:
		return r.bench(ctx, j.Bench, j.Baseline)
	}
}

func (r run) bench(ctx context.Context, b *options.Bench, baseline *config.Baseline) (outcome, error) {
	opts, err := b.Options()
	if err != nil {
		return outcome{}, err
	}
	if opts.Playable > 0 && slices.ContainsFunc(opts.Corpus.Datasets(), func(d *dataset.Dataset) bool { return d.Private }) {
		r.log.Warn("the report plays no clips, because it is served and a dataset holds captures")
		opts.Playable = 0
	}
	opts.Out = r.dir
	opts.Log = r.log
	opts.Progress = func(p bench.Progress) { r.progress(p.Share()) }
	results, err := bench.Run(ctx, opts)
	if r.resuming && (errors.Is(err, store.ErrOtherRun) || errors.Is(err, store.ErrNotARun)) {
		return outcome{}, fmt.Errorf("%w: %w", errStale, err)
	}
	if err != nil {
		return outcome{}, err
	}
	out := outcome{bench: results, profile: results.Profile}
	if baseline != nil {
		if out.comparison, err = compare(baseline, r.dir); err != nil {
			return out, fmt.Errorf("comparing with the baseline: %w", err)
		}
	}
	return out, nil
}

func compare(b *config.Baseline, dir string) (*metrics.Comparison, error) {
	c, err := score.Compare(b.Run, dir, b.Options())
	if err != nil {
		return nil, err
	}
	return c, store.WriteJSON(dir, store.ComparisonFile, c)
}

func (r run) profile(ctx context.Context, p *options.Profile) (outcome, error) {
	opts, err := p.Options(r.log)
	if err != nil {
		return outcome{}, err
	}
	opts.Progress = r.progress
	result, err := profile.Run(ctx, opts)
	if err != nil {
		return outcome{}, err
	}
	return r.save(outcome{profile: result}, func() error { return report.WriteProfile(r.dir, result) })
}

func (r run) check(ctx context.Context, c *options.Check) (outcome, error) {
	scenarios, opts, err := c.Options()
	if err != nil {
		return outcome{}, err
	}
	begun := map[string]bool{}
	opts.Log = r.log
	opts.OnResult = func(result metrics.ScenarioResult) {
		begun[result.Name] = true
		r.progress(float64(len(begun)) / float64(len(scenarios)))
	}
	result, err := scenario.Run(ctx, scenarios, opts)
	if err != nil {
		return outcome{}, err
	}
	return r.save(outcome{check: result}, func() error { return report.WriteCheck(r.dir, result) })
}

// save makes the run's folder and writes into it. Results that a restart would not find are not given out.
func (r run) save(out outcome, write func() error) (outcome, error) {
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		return outcome{}, err
	}
	if err := write(); err != nil {
		return outcome{}, err
	}
	return out, nil
}
