package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Merge joins all the shards of a benchmark into a run's folder, as if one
// machine had computed them. It needs neither datasets nor engines. Cost is
// that of one shard's board, and is never an average.
func Merge(ctx context.Context, out string, dirs []string) (_ *metrics.Results, err error) {
	defer func() { err = resumable(err) }()
	shards, err := store.OpenShards(dirs)
	if err != nil {
		return nil, err
	}
	defer shards.Close()
	for _, shard := range shards {
		hideSecrets(shard)
	}
	results := shards.Combine()
	sweeps, err := shards.Sweeps(results, otherEngine)
	if err != nil {
		return nil, err
	}
	if err := checkMergedFolder(out, results); err != nil {
		return nil, err
	}
	merged, err := store.Open(out, shards.Manifest())
	if err != nil {
		return nil, err
	}
	defer merged.Close()
	for _, shard := range shards {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := merged.Import(shard, sweeps); err != nil {
			return nil, err
		}
	}
	if err := score.Fill(results, merged.Journal, score.FullSeries(sweeps, results.Conditions)); err != nil {
		return nil, err
	}
	addLines(results)
	return results, report.WriteFolder(out, results)
}

func checkMergedFolder(out string, r *metrics.Results) error {
	var engines, conditions []string
	for _, e := range r.Engines {
		engines = append(engines, e.Engine)
	}
	for _, c := range r.Conditions {
		conditions = append(conditions, c.Name)
	}
	return checkRunFolder(out, engines, conditions)
}

// otherEngine says how a shard's engine differs from the first shard's. Paths may
// differ, and between architectures so may the files that come with the engine.
func otherEngine(first, p *store.Finished, s metrics.Sweep) string {
	a, b := first.EngineOf(s.Engine), p.EngineOf(s.Engine)
	was := first.Sweep(s.Engine, s.Listener)
	sameArch := first.Board.Arch == p.Board.Arch
	specs := [2]engines.Spec{}
	for i, e := range []metrics.Engine{a, b} {
		specs[i], _ = engines.ParseSpec(e.Spec)
		specs[i] = specs[i].Shown()
	}
	definition, _ := engines.Lookup(specs[0].Name)
	for _, role := range slices.Concat(slices.Sorted(maps.Keys(a.Files)), slices.Sorted(maps.Keys(b.Files))) {
		own := specs[0].Options[role]+specs[1].Options[role] != "" && role != "library"
		if a.Files[role] != b.Files[role] && (sameArch || own) {
			return "another " + role + " file"
		}
	}
	for _, o := range definition.Options {
		if o.Path || o.Incidental {
			delete(specs[0].Options, o.Name)
			delete(specs[1].Options, o.Name)
		}
	}
	switch {
	case specs[0].Name != specs[1].Name || !maps.Equal(specs[0].Options, specs[1].Options):
		return fmt.Sprintf("the specs %s and %s", a.Spec, b.Spec)
	case a.Version != b.Version || a.Runtime != b.Runtime:
		return fmt.Sprintf("the versions %s (%s) and %s (%s)", a.Version, a.Runtime, b.Version, b.Runtime)
	case ruleText(a.Rule) != ruleText(b.Rule):
		return "other knobs"
	case !slices.Equal(was.Settings, s.Settings):
		return "other settings"
	case s.Listener != "" && configPart(was.ID) != configPart(s.ID):
		return "another listener configuration"
	}
	return ""
}

// ruleText leaves out the voice detector's id and path, which may differ between machines.
func ruleText(rule *trigger.Deployed) string {
	if rule == nil {
		return ""
	}
	r := *rule
	voice := *cmp.Or(r.Voice, &trigger.Voice{})
	r.Voice = nil
	return fmt.Sprint(r, voice.Threshold, voice.Window)
}
