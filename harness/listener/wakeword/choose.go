package wakeword

import (
	"context"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
)

// Choose is worker.Choose for a listener, where each engine has one setting.
// With no specs, the template baseline is chosen only when there is no real
// engine, and then at a strict setting, since it wakes on most speech at its usual one.
func Choose(ctx context.Context, specs []engines.Spec, keyword string, opts worker.Options) (worker.Choice, error) {
	choice, err := worker.Choose(ctx, specs, keyword, opts)
	if err != nil {
		return choice, err
	}
	for _, e := range choice.Ready {
		if _, err := e.Setting(); err != nil {
			return choice, err
		}
	}
	template := slices.IndexFunc(choice.Ready, func(e *worker.Engine) bool { return e.Spec.Name == "template" })
	switch {
	case template < 0 || len(specs) > 0:
	case len(choice.Ready) > 1:
		choice.Ready = slices.Delete(choice.Ready, template, template+1)
	default:
		choice.Ready[template].Spec.Settings = []float64{0.9}
	}
	return choice, nil
}

// First returns the first engine of a choice that can run, or why the first cannot.
func First(choice worker.Choice) (*worker.Engine, error) {
	if len(choice.Ready) == 0 {
		p := slices.Concat(choice.Failed, choice.Absent)[0]
		return nil, fmt.Errorf("%s: %w", p.Label, p.Err)
	}
	return choice.Ready[0], nil
}
