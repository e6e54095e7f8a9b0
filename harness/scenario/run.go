package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/version"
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
	// MycroftConf supplies the settings of scenarios that have no mycroft_conf. Its wake word, or that
	// of ESPHomeYAML, comes after Keyword and Engines, and before their defaults.
	MycroftConf string
	ESPHomeYAML string
	Worker      worker.Options
	// NewListener makes the loops: by default, listener.New. It lets a loop of your own take
	// a port's scenarios, such as the starter suite. One that is registered has its own.
	NewListener func(kind string, c listener.Config, p listener.Parts, b bus.Bus) (listener.Listener, error)

	// Python, if set, is an interpreter whose installed listeners run in place of the ports.
	Python string
	// Plugins names parts for which those load the device's own plug-ins, in scenarios
	// that do not set the part themselves: wake_word, vad, verifiers or stt.
	Plugins []string
	// Diff is another interpreter, or "port". A scenario fails if it goes otherwise there, and needs no expectations.
	Diff string

	// Remote, if not nil, runs the scenarios against a running listener.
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
	if err := errors.Join(append(errs, err, opts.checkPython())...); err != nil {
		return err
	}
	runnable := false
	for _, scenario := range scenarios {
		s := &scenario.script
		kinds := opts.kinds(s)
		runnable = runnable || len(kinds) > 0
		for _, kind := range kinds {
			if s.Expect.empty() && s.ExpectFor[kind].empty() && !opts.Observe && opts.Diff == "" {
				errs = append(errs, fmt.Errorf("%s expects nothing of %s: add expect, or have --record write it", s.file, kind))
			}
		}
		if _, err := s.render(opts.WakeAudio); err != nil {
			errs = append(errs, err)
		}
		if opts.Remote == nil && len(kinds) > 0 {
			if _, err := opts.wakeWord(s); err != nil {
				return err // the next scenario would repeat it
			}
		}
		if opts.Remote != nil && len(kinds) > 0 {
			errs = append(errs, opts.Remote.checkScenario(s), s.checkUnseenSTT(kinds[0]))
		}
	}
	if !runnable {
		errs = append(errs, fmt.Errorf("no scenario is for %s: add it to a scenario's listeners", cmp.Or(strings.Join(opts.Listeners, " or "), listener.KindDinkum)))
	}
	return errors.Join(errs...)
}

// kinds lists the listeners that a scenario is run on.
func (o Options) kinds(s *script) []string {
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
	var t target = &ports{opts: opts, choices: map[string]worker.Choice{}, warned: map[string]bool{}}
	if opts.Remote != nil {
		address, _ := url.Parse(opts.Remote.URL) // Check has passed it
		check.Bus, t = address.Redacted(), &installed{opts: opts}
	}
	defer t.close()
	if p, ok := t.(*ports); ok {
		check.Python = opts.Python
		if err := p.open(ctx, scenarios); err != nil {
			return nil, err
		}
	}

	for _, s := range scenarios {
		err := runOne(ctx, t, s, opts, func(r metrics.ScenarioResult) {
			check.Scenarios = append(check.Scenarios, r)
			if opts.OnResult != nil {
				opts.OnResult(r)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	check.Finished = time.Now().UTC().Truncate(time.Second)
	return check, nil
}

// A target is what scenarios run on: loops that are given their parts, or a running listener.
type target interface {
	variants(ctx context.Context, s *script, kind string, samples []int16) ([]variant, error)
	close()
}

// A variant plays a scenario with one engine.
type variant struct {
	engine string
	// version names the listener's release, where that is known.
	version string
	// skip, if set, says why it cannot be played.
	skip string
	// play fills in the result's messages and notes, and adds any faults that are not for the expectations to find.
	play func(*metrics.ScenarioResult) error
	// explain, if not nil, gives the likely causes of a failure. It is called after play.
	explain func() []string
}

func runOne(ctx context.Context, t target, scenario *Scenario, opts Options, add func(metrics.ScenarioResult)) error {
	s := &scenario.script
	if len(opts.kinds(s)) == 0 {
		listeners := strings.Join(s.Listeners, " and ")
		add(metrics.ScenarioResult{Name: scenario.Name, File: scenario.File, Listener: listeners, Outcome: metrics.NotRun, Reasons: []string{"it is for " + listeners}})
		return nil
	}
	if len(opts.Engines) > 0 && (s.Engines != nil || s.WakeAt != nil) {
		opts.Log.Warn("the scenario has its own engines or wake_at, which --engine does not replace", "file", s.file)
	}
	sounds, err := s.render(opts.WakeAudio)
	if err != nil {
		return err
	}
	for _, kind := range opts.kinds(s) {
		variants, err := t.variants(ctx, s, kind, sounds.samples)
		if err != nil {
			return fmt.Errorf("%s: %w", s.file, err)
		}
		for _, v := range variants {
			r := metrics.ScenarioResult{Name: scenario.Name, File: scenario.File, Listener: kind, Engine: v.engine, Messages: []metrics.Captured{}}
			r.Implementation = opts.implementation()
			r.Version = v.version
			started := time.Now()
			r.Outcome = v.judge(&r, s, opts.Observe)
			r.Seconds = time.Since(started).Seconds()
			if r.Outcome == metrics.Failed && len(sounds.layout) > 0 {
				r.Notes = append(r.Notes, "the audio has "+strings.Join(sounds.layout, ", "))
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			add(r)
		}
	}
	return nil
}

// judge plays the scenario into r.
func (v variant) judge(r *metrics.ScenarioResult, s *script, observe bool) (outcome string) {
	if v.skip != "" {
		r.Reasons = []string{v.skip}
		return metrics.NotRun
	}
	if err := v.play(r); err != nil {
		r.Reasons = []string{err.Error()}
		return metrics.Broken
	}
	if !observe {
		for _, e := range s.expected(r.Listener) {
			r.Reasons = append(r.Reasons, e.judge(r.Messages)...)
			if r.Implementation != metrics.OnBus {
				r.Reasons = append(r.Reasons, e.judgeSTTAudio(r.STTAudio)...)
			} else if e.STTAudio != nil {
				r.Notes = append(r.Notes, "stt_audio is not judged, because a bus does not show what audio STT gets")
			}
		}
	}
	// A recording keeps faults too, so whoever reads it needs the same help.
	if v.explain != nil && (len(r.Reasons) > 0 || observe) {
		r.Notes = append(r.Notes, v.explain()...)
	}
	if len(r.Reasons) > 0 {
		return metrics.Failed
	}
	return metrics.Passed
}
