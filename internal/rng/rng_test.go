package rng

import (
	"fmt"
	"testing"
)

// Stored runs depend on these values: they must never be updated.
func TestSequencesNeverChange(t *testing.T) {
	items := []int{0, 1, 2, 3, 4, 5, 6, 7}
	Shuffle(New(1, "a"), items)
	got := fmt.Sprint(items, New(1, "a").Below(1e12), New(2, "a").Below(1e12), New(1, "b").Below(1e12))
	if want := "[1 7 5 2 3 4 6 0] 53094865228 926327874858 920817807387"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShuffleIsUniform(t *testing.T) {
	s, counts := New(1, "uniform"), map[string]int{}
	for range 6000 {
		items := []byte("abc")
		Shuffle(s, items)
		counts[string(items)]++
	}
	for _, order := range []string{"abc", "acb", "bac", "bca", "cab", "cba"} {
		if n := counts[order]; n < 900 || n > 1100 {
			t.Errorf("%s came %d times in 6000", order, n)
		}
	}
}
