package openwakeword

import (
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
)

// A batch computes the embeddings of all its frames, and then takes one head at a time through them, while its weights are in the cache.
type batch struct{ *stream }

func openTogether(configs []engines.Config) (engines.Batch, error) {
	var setups []*setup
	for _, c := range configs {
		s, err := configure(c)
		if err != nil {
			return nil, err
		}
		setups = append(setups, s)
	}
	s, err := openStream(setups...)
	return batch{s}, err
}

func (b batch) Process(frames []int16, scores [][]float64) error {
	kept := len(b.history)
	for frame := range slices.Chunk(frames, features.Step) {
		latest, err := b.front.next(frame)
		if err != nil {
			return err
		}
		b.history = append(b.history, latest...)
	}
	b.history = slices.Grow(b.history, kernel.Slack)
	steps := len(frames) / features.Step
	stride := (len(b.history) - kept) / steps
	for i, h := range b.heads {
		if h.foresee != nil {
			h.foresee(b.history[kept+stride-len(h.input):], stride, steps)
		}
		for step := range steps {
			var err error
			if scores[i][step], err = h.score(b.history[:kept+(step+1)*stride]); err != nil {
				return err
			}
		}
	}
	b.history = b.history[:copy(b.history, b.history[len(b.history)-kept:])]
	return nil
}
