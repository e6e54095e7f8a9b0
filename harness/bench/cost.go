package bench

import (
	"context"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/metrics"
)

// profile measures the engines that finished, on the start of the background,
// each at its advised setting. The passes ran side by side, so their times cannot serve.
func (r *run) profile(ctx context.Context, results *metrics.Results) (*metrics.Profile, error) {
	sound, _, err := profile.Load(r.opts.Corpus.Background, 15*time.Second)
	if err != nil {
		results.Warnings = append(results.Warnings, "Cost was not measured: "+err.Error()+".")
		return nil, nil //nolint:nilerr // the accuracy figures stand without it
	}
	var specs []engines.Spec
	for _, described := range results.Engines {
		e := r.entrants[slices.IndexFunc(r.entrants, func(e *entrant) bool { return e.Label == described.Engine })]
		spec := e.Spec
		spec.Label = e.Label
		spec.Settings = []float64{results.AdviceFor(e.Label).Setting}
		if results.Shard != nil {
			// A shard has no advice.
			spec.Settings = []float64{e.Info.DefaultSetting}
		}
		specs = append(specs, spec)
	}
	r.opts.Log.Info("measuring each engine's cost")
	return profile.Run(ctx, profile.Options{Keyword: r.opts.Keyword, Engines: specs, Audio: sound, Runs: 3, Worker: r.opts.Worker})
}
