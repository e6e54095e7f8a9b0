package microwakeword

import (
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/microwakeword/internal/frontend"
)

// A batch computes the features of all its frames once, and then takes one model at a time through them, while its weights are in the cache.
type batch struct {
	detectors []*detector
	rows      []timedRow
}

// A timedRow ends in a frame of the call.
type timedRow struct {
	frontend.Row
	frame int
}

func openTogether(configs []engines.Config) (engines.Batch, error) {
	b := &batch{}
	for _, c := range configs {
		s, err := configure(c)
		if err != nil {
			return nil, err
		}
		b.detectors = append(b.detectors, s.detector)
	}
	return b, nil
}

func (b *batch) Process(frames []int16, scores [][]float64) error {
	features := b.detectors[0].features
	b.rows = b.rows[:0]
	var n int
	for frame := range slices.Chunk(frames, frameLength) {
		for row, rest := features.Feed(frame); row != nil; row, rest = features.Feed(rest) {
			b.rows = append(b.rows, timedRow{*row, n})
		}
		n++
	}
	for i, d := range b.detectors {
		for frame := range scores[i] {
			scores[i][frame] = d.idle()
		}
		for j := range b.rows {
			row := &b.rows[j]
			scores[i][row.frame] = max(scores[i][row.frame], d.take(&row.Row))
		}
	}
	return nil
}

func (b *batch) Close() error { return nil }
