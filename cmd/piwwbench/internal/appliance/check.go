package appliance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	toolkit "github.com/prometheus/exporter-toolkit/web"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/pins"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/metrics/score"
)

// Check finds what would stop the watch or a job on this machine: an engine,
// model, dataset or pin that is missing, or an option out of range. It opens no
// sound device and drives no pin, so it is safe beside a running appliance.
func Check(ctx context.Context, c *config.Config) error {
	var errs []error
	note := func(what string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", what, err))
		}
	}
	note(c.Web.ConfigFile, toolkit.Validate(c.Web.ConfigFile))
	if _, err := pins.Find(c.GPIO); err != nil {
		errs = append(errs, err)
	}
	if c.Watch != nil {
		note("watch", checkWatch(ctx, c.Watch))
	}
	for _, j := range c.Jobs {
		note("job "+j.Name, checkJob(ctx, j))
	}
	return errors.Join(errs...)
}

var quiet = slog.New(slog.DiscardHandler)

func checkWatch(ctx context.Context, w *config.Watch) error {
	opts, choice, err := w.Options(ctx, true, quiet)
	if err == nil {
		_, err = watch.New(opts)
	}
	if err == nil && w.Listener != nil {
		_, err = w.Listener.Options(ctx, w.Watch, quiet)
	}
	return errors.Join(err, choice.Check(ctx))
}

func checkJob(ctx context.Context, j config.Job) error {
	if j.Check != nil {
		scenarios, opts, err := j.Check.Options()
		if err == nil {
			err = scenario.Check(scenarios, opts)
		}
		return err
	}
	if j.Bench != nil {
		opts, err := j.Bench.Options()
		if err == nil {
			err = bench.Check(ctx, opts)
		}
		if err == nil && j.Baseline != nil {
			if err := score.CheckBaseline(j.Baseline.Run, j.Baseline.Options()); err != nil {
				return fmt.Errorf("baseline: %w", err)
			}
		}
		return err
	}
	opts, err := j.Profile.Options(quiet)
	if err != nil {
		return err
	}
	return profile.Check(ctx, opts)
}
