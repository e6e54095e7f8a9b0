package bench

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/internal/worker"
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

// describe gives the part of the results that is known without the journal.
func (r *run) describe(choice worker.Choice) *metrics.Results {
	o := r.plan.Options()
	results := &metrics.Results{
		Format:   metrics.Format,
		Version:  version.String(),
		Finished: time.Now().UTC().Truncate(time.Second),
		Keyword:  r.opts.Keyword,
		Options:  metrics.Options{Seed: o.Seed, TailSeconds: o.Tail.Seconds(), Targets: r.opts.Targets, Playable: r.opts.Playable},
		Board:    describe.Board(),
		Corpus:   metrics.Corpus{Segments: r.plan.Segments(), Plan: r.plan.Hash(), Skipped: []metrics.Skipped{}},
		Engines:  []metrics.Engine{},
		Failed:   describe.Problems(choice.Failed),
		Absent:   describe.Problems(choice.Absent),
		Warnings: []string{},
		Work:     r.work,
	}
	for _, condition := range r.conditions {
		described := metrics.Condition{Name: condition.String()}
		if condition.Noisy {
			described.SNR = &condition.SNR
		}
		results.Conditions = append(results.Conditions, described)
	}
	if results.Options.Sweep = string(r.opts.Sweep); slices.ContainsFunc(r.chains, func(c *chain) bool { return c.targeted }) {
		results.Options.TargetedAt = &metrics.Interval{Low: r.opts.Targets[0], High: slices.Max(r.opts.Targets)}
	}
	results.Options.Refined = slices.ContainsFunc(r.chains, func(c *chain) bool { return c.refined })
	c := &results.Corpus
	for _, s := range r.plan.Skipped() {
		c.Skipped = append(c.Skipped, metrics.Skipped(s))
	}
	for i, sets := range [][]*dataset.Dataset{o.Positives, o.Background, o.Noise, o.Negatives} {
		role := []dataset.Role{dataset.Positives, dataset.Background, dataset.Noise, dataset.Negatives}[i]
		for _, set := range sets {
			c.Datasets = append(c.Datasets, metrics.Dataset{Role: string(role), Name: set.Name, Clips: len(set.Clips), Listing: set.Hash(), Layout: set.Layout})
			c.Synthetic = c.Synthetic || set.Synthetic && role != dataset.Noise
			for _, left := range set.LeftOut {
				c.LeftOut = append(c.LeftOut, metrics.LeftOut{Dataset: set.Name, Reason: left.Reason, Clips: left.Clips})
			}
			for _, warning := range set.Warnings {
				if !slices.Contains(results.Warnings, warning) {
					results.Warnings = append(results.Warnings, warning)
				}
			}
		}
	}
	if n := r.plan.Repeats(); n > 0 {
		results.Warnings = append(results.Warnings, fmt.Sprintf("%d clips are links to other clips, so the intervals are too narrow.", n))
	}
	if c.Synthetic {
		results.Warnings = append(results.Warnings, "The sample is synthetic speech. It shows that the tool works, not which engine hears people best.")
	}
	r.describeRoom(results)
	return results
}

// describeAudio adds what the segments' labels say to the corpus and the conditions.
func (j *journal) describeAudio(r *metrics.Results) error {
	c := &r.Corpus
	c.Keywords, c.Negatives, c.BackgroundClips = 0, 0, 0
	var background int64
	skipped := map[metrics.Skipped]bool{}
	for i := range r.Conditions {
		condition, hash := &r.Conditions[i], sha256.New()
		var mixes, snrSum float64
		for segment := range segmentsOf(r) {
			l, err := j.labels(place{condition.Name, segment})
			if err != nil {
				return err
			}
			if l == nil {
				continue // every engine failed before the run came this far
			}
			// Runs with and without near misses can be compared.
			if len(l.Negatives) == 0 {
				hash.Write([]byte(l.Hash))
				mixes, snrSum = mixes+float64(l.Mixes), snrSum+l.RMSSNRSum
			}
			for _, s := range l.Skipped {
				skipped[metrics.Skipped(s)] = true
			}
			if condition.SNR != nil {
				continue
			}
			c.Keywords, c.Negatives = c.Keywords+len(l.Keywords), c.Negatives+len(l.Negatives)
			for _, b := range l.Background {
				if background += b.End - b.Start; b.Offset == 0 {
					c.BackgroundClips++
				}
			}
		}
		if condition.Audio = fmt.Sprintf("%x", hash.Sum(nil)); mixes > 0 {
			condition.RMSSNR = new(snrSum / mixes)
		}
	}
	c.BackgroundSeconds, c.Skipped = audio.Seconds(background), slices.AppendSeq(c.Skipped, maps.Keys(skipped))
	slices.SortFunc(c.Skipped, func(a, b metrics.Skipped) int { return strings.Compare(a.File+a.Reason, b.File+b.Reason) })
	c.Skipped = slices.Compact(c.Skipped)
	return nil
}
