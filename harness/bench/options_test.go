package bench

import (
	"math"
	"testing"
)

func TestJobsFitTheMemory(t *testing.T) {
	for free, want := range map[float64]int{250e6: 2, math.Inf(1): 4, 750e6: 4, 330e6: 3, 0: 1} {
		if got := jobsFor(4, free); got != want {
			t.Errorf("%g bytes: got %d jobs, want %d", free, got, want)
		}
	}
}
