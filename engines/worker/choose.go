package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
)

// A Problem is an engine that does not run, and why.
type Problem struct {
	Label string
	Err   error
}

// A Choice sorts engines by whether they can run.
type Choice struct {
	Ready []*Engine
	// Absent were not asked for by name, and lack an installation or a model. Or else the deployed software cannot run them.
	Absent []Problem
	// Failed were asked for and cannot run, or broke while being described.
	Failed []Problem
}

// Log names the engines that will not run.
func (c Choice) Log(log *slog.Logger) {
	for _, p := range c.Absent {
		log.Info("engine left out", "engine", p.Label, "reason", p.Err)
	}
	for _, p := range c.Failed {
		log.Error("engine failed", "engine", p.Label, "reason", p.Err)
	}
}

// LogBriefly is Log for a command whose results say why an engine is absent.
func (c Choice) LogBriefly(log *slog.Logger) {
	var labels []string
	for _, p := range c.Absent {
		labels = append(labels, p.Label)
	}
	if len(labels) > 0 {
		log.Info("left out, for reasons that the results will give", "engines", strings.Join(labels, ", "))
	}
	Choice{Failed: c.Failed}.Log(log)
}

// Choose prepares the specs under distinct labels or, when there are none, every
// registered engine that needs no option. The error is for wrong usage, such as
// a bad option or a keyword that no engine has a model for.
func Choose(ctx context.Context, specs []engines.Spec, keyword string, opts Options) (Choice, error) {
	var c Choice
	if engines.NormalKeyword(keyword) == "" {
		return c, errors.New("the keyword is empty")
	}
	if opts.Timeout < 0 {
		return c, fmt.Errorf("an engine timeout of %v is negative", opts.Timeout)
	}
	named := len(specs) > 0
	if !named {
		specs = candidates()
	}
	if len(specs) == 0 {
		return c, errors.New("no engine was named, and none is registered that runs without options: import engines/all")
	}
	labels, err := distinctLabels(specs)
	if err != nil {
		return c, err
	}
	if err := deploy.Check(opts.Deploy); err != nil {
		return c, err
	}
	opts.describers = describers{}
	defer opts.describers.stop()
	for i, spec := range specs {
		if err := spec.Check(); err != nil {
			return c, err
		}
		variants, err := deploy.Variants(opts.Deploy, spec)
		if err != nil {
			return c, fmt.Errorf("%s: %w", labels[i], err)
		}
		for _, v := range variants {
			if v.Suffix != "" {
				v.Label = labels[i] + v.Suffix
			}
			if err := c.add(ctx, v.Spec, labels[i]+v.Suffix, named, keyword, opts); err != nil {
				return c, err
			}
		}
	}
	if len(c.Ready)+len(c.Failed) == 0 {
		var reasons strings.Builder
		for _, p := range c.Absent {
			fmt.Fprintf(&reasons, "\n  %s: %v", p.Label, p.Err)
		}
		return c, fmt.Errorf("no engine can listen for %q:%s", keyword, &reasons)
	}
	return c, nil
}

// add prepares a spec, and puts it in its list. The error is for wrong usage.
func (c *Choice) add(ctx context.Context, spec engines.Spec, label string, named bool, keyword string, opts Options) error {
	if slices.ContainsFunc(c.Ready, func(e *Engine) bool { return e.Label == label }) {
		return fmt.Errorf("%s is given twice: tell the two apart with label=", label)
	}
	e, err := Prepare(ctx, spec, keyword, opts)
	lacking := errors.Is(err, engines.ErrNotInstalled) || errors.Is(err, engines.ErrNoModel)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		e.Label = label
		c.Ready = append(c.Ready, e)
	case errors.Is(err, engines.ErrCannotRun) && opts.Deploy != "", lacking && !named:
		c.Absent = append(c.Absent, Problem{label, err})
	case errors.Is(err, engines.ErrOption) || lacksOption(spec):
		return fmt.Errorf("%s: %w", label, err)
	default:
		c.Failed = append(c.Failed, Problem{label, err})
	}
	return nil
}

// candidates are the engines that are tried when none is named.
func candidates() (specs []engines.Spec) {
	for _, name := range engines.Names() {
		if spec := (engines.Spec{Name: name}); !lacksOption(spec) {
			specs = append(specs, spec)
		}
	}
	return specs
}

func lacksOption(spec engines.Spec) bool {
	d, _ := engines.Lookup(spec.Name)
	return slices.ContainsFunc(d.Options, func(o engines.Option) bool { return o.Required && spec.Options[o.Name] == "" })
}

// distinctLabels gives each spec a name of its own: its label if it has one, else
// the engine's name, and with its options when that engine appears more than once.
func distinctLabels(specs []engines.Spec) (labels []string, err error) {
	unlabelled := map[string]int{}
	for _, s := range specs {
		if s.Label == "" {
			unlabelled[s.Name]++
		}
	}
	for _, s := range specs {
		label := cmp.Or(s.Label, s.Name)
		if s.Label == "" && unlabelled[s.Name] > 1 {
			label = engines.Spec{Name: s.Name, Options: s.Options}.Shown().String()
		}
		if slices.Contains(labels, label) {
			return nil, fmt.Errorf("%s is given twice: join its settings with slashes, or tell the two apart with label=", label)
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// Check reports the engines that have failed, and loads each of the others, since some models fail only then.
func (c Choice) Check(ctx context.Context) error {
	var errs []error
	for _, p := range c.Failed {
		errs = append(errs, fmt.Errorf("%s: %w", p.Label, p.Err))
	}
	for _, e := range c.Ready {
		if session, err := e.Start(ctx, e.Info.DefaultSetting); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", e.Label, err))
		} else {
			session.Close()
		}
	}
	return errors.Join(errs...)
}
