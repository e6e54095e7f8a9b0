package bench

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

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
		results.Conditions = append(results.Conditions, metrics.Condition{Name: condition.String(), SNR: condition.Describe().SNR})
	}
	results.Options.Sweep = string(r.opts.Sweep)
	if slices.ContainsFunc(r.chains, func(c *chain) bool { return c.targeted }) {
		results.Options.TargetedAt = &stats.Interval{Low: r.opts.Targets[0], High: slices.Max(r.opts.Targets)}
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
			warn(results, set.Warnings...)
		}
	}
	if c.Synthetic {
		results.Warnings = append(results.Warnings, "The sample is synthetic speech. It shows that the tool works, not which engine hears people best.")
	}
	r.describeRoom(results)
	return results
}

// warn adds those warnings that the results do not have yet.
func warn(r *metrics.Results, warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// describeAudio adds what the segments' labels say to the corpus and the conditions.
func (j *journal) describeAudio(r *metrics.Results) error {
	c := &r.Corpus
	c.Keywords, c.Negatives, c.BackgroundClips = 0, 0, 0
	var background, silence int64
	cut := map[string]bool{}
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
			for _, file := range l.Cut {
				cut[file] = true
			}
			if condition.Name != effect.Clean.String() {
				continue
			}
			c.Keywords, c.Negatives = c.Keywords+len(l.Keywords), c.Negatives+len(l.Negatives)
			c.BackgroundClips += backgroundClips(l.Background)
			silence += l.Silence
			for _, b := range l.Background {
				background += b.Heard()
			}
		}
		condition.Audio = fmt.Sprintf("%x", hash.Sum(nil))
		if mixes > 0 {
			condition.RMSSNR = new(snrSum / mixes)
		}
	}
	c.BackgroundSeconds = audio.Seconds(background)
	c.Cut = slices.Sorted(maps.Keys(cut))
	c.SilentSeconds = audio.Seconds(silence)
	c.Skipped = slices.AppendSeq(c.Skipped, maps.Keys(skipped))
	slices.SortFunc(c.Skipped, func(a, b metrics.Skipped) int { return strings.Compare(a.File+a.Reason, b.File+b.Reason) })
	c.Skipped = slices.Compact(c.Skipped)
	return nil
}

// backgroundClips counts the clips that start among the spans, and are not silent throughout.
func backgroundClips(spans []corpus.Span) (clips int) {
	for i, s := range spans {
		goesOn := i+1 < len(spans) && spans[i+1].File == s.File
		if s.Offset == 0 && (s.Heard() > 0 || goesOn) {
			clips++
		}
	}
	return clips
}
