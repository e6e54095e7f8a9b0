package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/internal/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

// Options adjust a run. All are optional.
type Options struct {
	// Listeners, if given, limits scenarios to these kinds.
	Listeners []string
	// Keyword and Engines serve scenarios that name none. The keyword is then
	// "alexa", and the engines are the installed ones that have a model for it.
	Keyword string
	Engines []engines.Spec
	// WakeAudio is a recording of the wake word, in place of the sample's.
	WakeAudio string
	// MycroftConf supplies the settings of scenarios that have no mycroft_conf.
	MycroftConf string
	Worker      worker.Options
	// NewListener makes the loops: by default, listener.New.
	NewListener func(kind string, c listener.Config, p listener.Parts, b bus.Bus) (listener.Listener, error)

	// Remote, if not nil, runs the scenarios against an installed listener.
	Remote *Remote
	// Observe runs scenarios without judging them, so they need no expectations. See [Record].
	Observe bool

	Log *slog.Logger
	// OnResult gets each result as it comes.
	OnResult func(metrics.ScenarioResult)
}

// Check finds what would keep Run from starting, without playing anything.
func Check(scenarios []*Scenario, opts Options) error {
	var errs []error
	for _, kind := range opts.Listeners {
		errs = append(errs, listener.CheckKind(kind))
	}
	if opts.Remote != nil {
		errs = append(errs, opts.Remote.check(opts))
	} else if opts.MycroftConf != "" {
		errs = append(errs, new(listener.Config).ReadMycroftConf(opts.MycroftConf))
	}
	_, err := readSample("wake", opts.WakeAudio)
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	runnable := false
	for _, s := range scenarios {
		kinds := opts.kinds(s)
		runnable = runnable || len(kinds) > 0
		for _, kind := range kinds {
			if s.Expect.empty() && s.ExpectFor[kind].empty() && !opts.Observe {
				errs = append(errs, fmt.Errorf("%s expects nothing of %s: add expect, or have --record write it", s.File, kind))
			}
		}
		if _, err := s.render(opts.WakeAudio); err != nil {
			errs = append(errs, err)
		}
		if opts.Remote != nil && len(kinds) > 0 {
			errs = append(errs, opts.Remote.checkScenario(s))
		}
	}
	if !runnable {
		errs = append(errs, fmt.Errorf("no scenario is for %s", cmp.Or(strings.Join(opts.Listeners, " or "), listener.KindDinkum)))
	}
	return errors.Join(errs...)
}

// kinds lists the listeners that a scenario is run on.
func (o Options) kinds(s *Scenario) []string {
	wanted := o.Listeners
	if len(wanted) == 0 && o.Remote != nil {
		wanted = []string{listener.KindDinkum}
	}
	return slices.DeleteFunc(slices.Clone(s.Listeners), func(kind string) bool { return len(wanted) > 0 && !slices.Contains(wanted, kind) })
}

// Run runs each scenario on each of its listeners and engines. One that fails
// is a result; the error is for unusable input.
func Run(ctx context.Context, scenarios []*Scenario, opts Options) (*metrics.Check, error) {
	if err := Check(scenarios, opts); err != nil {
		return nil, err
	}
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	check := &metrics.Check{Format: metrics.Format, Version: version.String()}
	var target interface {
		variants(context.Context, *Scenario, string, []int16) ([]variant, error)
		close()
	} = &ports{opts: opts}
	if opts.Remote != nil {
		check.Bus, target = bus.Redact(opts.Remote.URL), &installed{opts: opts}
	}
	defer target.close()

	add := func(r metrics.ScenarioResult) {
		if check.Scenarios = append(check.Scenarios, r); opts.OnResult != nil {
			opts.OnResult(r)
		}
	}
	for _, s := range scenarios {
		if len(opts.kinds(s)) == 0 {
			listeners := strings.Join(s.Listeners, " and ")
			add(metrics.ScenarioResult{Name: s.Name, File: s.File, Listener: listeners, Outcome: metrics.NotRun, Reasons: []string{"it is for " + listeners}})
			continue
		}
		samples, err := s.render(opts.WakeAudio)
		if err != nil {
			return nil, err
		}
		for _, kind := range opts.kinds(s) {
			variants, err := target.variants(ctx, s, kind, samples)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.File, err)
			}
			for _, v := range variants {
				result := v.judge(s, kind, opts.Observe)
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				add(result)
			}
		}
	}
	check.Finished = time.Now().UTC().Truncate(time.Second)
	return check, nil
}

// A variant plays a scenario with one engine. It fills in the result's messages
// and notes, and adds any faults that are not for the expectations to find.
type variant struct {
	engine string
	play   func(*metrics.ScenarioResult) error
}

func (v variant) judge(s *Scenario, kind string, observe bool) metrics.ScenarioResult {
	started := time.Now()
	r := metrics.ScenarioResult{Name: s.Name, File: s.File, Listener: kind, Engine: v.engine, Outcome: metrics.Passed, Messages: []metrics.Captured{}}
	if err := v.play(&r); err != nil {
		r.Outcome, r.Reasons = metrics.Broken, []string{err.Error()}
	} else {
		if !observe {
			r.Reasons = slices.Concat(r.Reasons, s.Expect.judge(r.Messages), s.ExpectFor[kind].judge(r.Messages))
		}
		if len(r.Reasons) > 0 {
			r.Outcome = metrics.Failed
		}
	}
	r.Seconds = time.Since(started).Seconds()
	return r
}
