package bench

import (
	"slices"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
)

// score turns the journal into results.
func (r *run) score(choice worker.Choice) (*metrics.Results, error) {
	results := r.describe(choice)
	var finished []*entrant
	for _, e := range r.entrants {
		if err := r.failure(e); err != nil {
			results.Failed = append(results.Failed, metrics.Problem{Engine: e.sweep().Label(), Reason: err.Error()})
			continue
		}
		if e.alone == nil {
			described := describe.Engine(e.Engine)
			describeModels(&described, e.Engine)
			described.ID, described.Scores = e.id, e.scores
			if e.Info.NoSetting == "" {
				described.DefaultSetting = new(e.Info.DefaultSetting)
			}
			results.Engines = append(results.Engines, described)
		} else if r.failure(e.alone) != nil {
			continue
		}
		finished = append(finished, e)
	}
	if shard := r.opts.Shard; shard.Count > 0 {
		// A part of the corpus gives no curves, so it lists what merging needs.
		results.Curves = []metrics.Curve{}
		results.Shard = &shard
		for _, e := range finished {
			results.Shard.Sweeps = append(results.Shard.Sweeps, e.sweep())
		}
		return results, score.DescribeAudio(results, r.store.Journal)
	}
	var series []score.Series
	for _, c := range r.chains {
		if slices.Contains(finished, c.entrant) {
			series = append(series, c.series()...)
		}
	}
	if err := score.Fill(results, r.store.Journal, series); err != nil {
		return nil, err
	}
	addLines(results)
	return results, nil
}

// table gives the outcomes of some segments, which need not be all that the run has.
func (r *run) table(segments ...int) score.Table {
	return score.Table{Journal: r.store.Journal, Segments: slices.Values(segments), TailSeconds: r.plan.Options().Tail.Seconds(), KeywordSegments: r.background.first}
}
