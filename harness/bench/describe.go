package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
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
		Corpus:   metrics.Corpus{Segments: r.plan.Segments(), KeywordSegments: r.plan.KeywordSegments(), Plan: r.plan.Hash(), Skipped: []dataset.Skipped{}},
		Engines:  []metrics.Engine{},
		Advice:   []metrics.Advice{},
		Failed:   describe.Problems(choice.Failed),
		Absent:   describe.Problems(choice.Absent),
		Warnings: append([]string{}, r.notes...),
		Work:     r.work,
	}
	for _, condition := range r.conditions {
		results.Conditions = append(results.Conditions, metrics.Condition{Name: condition.String(), SNR: condition.Describe().SNR})
	}
	results.Options.Deploy = r.opts.Worker.Deploy
	results.Options.Sweep = string(r.opts.Sweep)
	if slices.ContainsFunc(r.chains, func(c *chain) bool { return c.targeted }) {
		results.Options.TargetedAt = &stats.Interval{Low: r.opts.Targets[0], High: slices.Max(r.opts.Targets)}
	}
	results.Options.Refined = slices.ContainsFunc(r.chains, func(c *chain) bool { return c.refined })
	c := &results.Corpus
	c.Skipped = append(c.Skipped, r.plan.Skipped()...)
	if len(o.Rooms) > 0 {
		c.Rooms = r.plan.Rooms().Len()
	}
	for role, sets := range o.Roles {
		for _, set := range *sets {
			synthetic := set.SyntheticClips()
			c.Datasets = append(c.Datasets, metrics.Dataset{
				Role: string(role), Name: set.Name, Clips: len(set.Clips), Listing: set.Hash(), Layout: set.Layout, Synthetic: synthetic,
			})
			c.Synthetic = c.Synthetic || synthetic > 0 && role != dataset.Noise
			for _, left := range set.LeftOut {
				c.LeftOut = append(c.LeftOut, metrics.LeftOut{Dataset: set.Name, Reason: left.Reason, Clips: left.Clips})
			}
			results.Warn(set.Warnings...)
			if len(set.Clips) == 0 && len(set.LeftOut) == 0 && len(set.Skipped) == 0 {
				results.Warn(fmt.Sprintf("%s has no audio in it, so it adds nothing to the %s.", set.Name, role))
			}
		}
	}
	results.Warn(syntheticWarnings(*c)...)
	r.describeRoom(results)
	return results
}

// syntheticWarnings say how generated speech bends the figure of each role that has some.
func syntheticWarnings(c metrics.Corpus) (warnings []string) {
	warn := func(role dataset.Role, clips, effect string) {
		switch all, synthetic := c.Listed(role); synthetic {
		case 0:
		case all:
			warnings = append(warnings, fmt.Sprintf("The %s are synthetic speech. %s", clips, effect))
		default:
			warnings = append(warnings, fmt.Sprintf("%d of the %d %s are synthetic speech. %s", synthetic, all, clips, effect))
		}
	}
	warn(dataset.Positives, "recordings of the word", "They flatter a model that was trained on such voices.")
	warn(dataset.Negatives, "near misses", "People may say them more clearly, or less.")
	warn(dataset.Background, "background clips", "Choose the setting for a device on hours of real speech, such as \"piwwbench data get librispeech-test-clean\" gives.")
	return warnings
}
