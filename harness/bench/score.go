package bench

import (
	"slices"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/metrics"
)

// score turns the journal into results.
func (r *run) score(choice worker.Choice) (*metrics.Results, error) {
	results := r.describe(choice)
	var finished []*entrant
	for _, e := range r.entrants {
		if err := r.failure(e); err != nil {
			results.Failed = append(results.Failed, metrics.Problem{Engine: e.name(), Reason: err.Error()})
			continue
		}
		if e.alone == nil {
			described := describe.Engine(e.Engine)
			described.ID, described.Scores = e.id, e.scores
			results.Engines = append(results.Engines, described)
		} else if r.failure(e.alone) != nil {
			continue
		}
		finished = append(finished, e)
	}
	if r.opts.Shard.Count > 0 {
		results.Shard, results.Curves = r.describeShard(finished), []metrics.Curve{}
		return results, r.store.describeAudio(results)
	}
	return results, r.store.score(results, finished, func(e *entrant, condition string) []pick {
		return r.chains[slices.IndexFunc(r.chains, func(c *chain) bool { return c.entrant == e && c.condition.String() == condition })].picks()
	})
}

// score fills in all that follows from the firings.
func (j *journal) score(results *metrics.Results, entrants []*entrant, picks func(e *entrant, condition string) []pick) error {
	if err := j.describeAudio(results); err != nil {
		return err
	}
	for _, condition := range results.Conditions {
		if err := j.scoreCondition(results, condition.Name, entrants, picks); err != nil {
			return err
		}
	}
	rank(results)
	return j.explain(results)
}

func (j *journal) scoreCondition(results *metrics.Results, condition string, entrants []*entrant, picksOf func(*entrant, string) []pick) error {
	var picks []pick
	for _, e := range entrants {
		picks = append(picks, picksOf(e, condition)...)
	}
	all, err := j.points(condition, segmentsOf(results), picks)
	if err != nil {
		return err
	}
	points := map[*entrant][]metrics.Point{}
	for _, e := range entrants {
		n := len(picksOf(e, condition))
		points[e], all = all[:n], all[n:]
		if e.alone == nil {
			curve := metrics.Curve{Engine: e.Label, Condition: condition}
			for _, p := range points[e] {
				if p.BackgroundSeconds > 0 {
					curve.Points = append(curve.Points, p)
				} else {
					curve.NotStarted = append(curve.NotStarted, metrics.NotStarted{Setting: p.Setting, Hits: p.Hits, Misses: p.Misses})
				}
			}
			results.Curves = append(results.Curves, curve)
			continue
		}
		for _, p := range points[e] {
			heard := points[e.alone][slices.IndexFunc(points[e.alone], func(alone metrics.Point) bool { return alone.Setting == p.Setting })]
			results.Openings = append(results.Openings, metrics.Opening{Engine: e.Label, Listener: e.listener, Condition: condition, Opened: p, Heard: heard})
		}
	}
	return nil
}

// rank reads the targets off the curves' points, and orders the curves.
func rank(r *metrics.Results) {
	ranked := []metrics.Curve{}
	for _, condition := range r.Conditions {
		curves := r.CurvesIn(condition.Name)
		for i, c := range curves {
			curves[i] = c.At(r.Options.Targets, r.Corpus.BackgroundSeconds)
		}
		r.RankedAt, ranked = metrics.Rank(curves), append(ranked, curves...)
	}
	r.Curves = ranked
}
