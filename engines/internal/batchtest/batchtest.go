// Package batchtest tests an engine's OpenTogether.
package batchtest

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// EqualsAlone wants each configuration to score in a batch exactly as it does alone, however many frames come at once.
func EqualsAlone(t *testing.T, engine string, configs []engines.Config, frames [][]int16) {
	t.Helper()
	d, err := engines.Lookup(engine)
	must.OK(t, err)
	want := make([][]float64, len(configs))
	for i, c := range configs {
		e, err := d.Open(c, 0)
		must.OK(t, err)
		for _, frame := range frames {
			score, err := e.Process(frame)
			must.OK(t, err)
			want[i] = append(want[i], score)
		}
		must.OK(t, e.Close())
	}
	if slices.Max(slices.Concat(want...)) <= 0 {
		t.Fatal("nothing scored, so there is nothing to compare")
	}
	for _, size := range []int{1, 5, 13, len(frames)} {
		b, err := d.OpenTogether(configs)
		must.OK(t, err)
		got := make([][]float64, len(configs))
		for block := range slices.Chunk(frames, size) {
			scores := make([][]float64, len(configs))
			for i := range scores {
				scores[i] = make([]float64, len(block))
			}
			must.OK(t, b.Process(slices.Concat(block...), scores))
			for i, row := range scores {
				got[i] = append(got[i], row...)
			}
		}
		must.OK(t, b.Close())
		for i, c := range configs {
			if !slices.Equal(got[i], want[i]) {
				t.Errorf("%v, %d frames at a time: got %v, want %v", c.Options, size, got[i], want[i])
			}
		}
	}
}
