package bench

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressNeverFallsWhenWorkIsAdded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seen []string
		tr := newTracker(Options{Jobs: 1, Progress: func(p Progress) { seen = append(seen, fmt.Sprint(p.Share(), " ", p.Left)) }})
		for _, left := range []time.Duration{2, 4, 1} {
			tr.expect(map[string]time.Duration{"a": left * time.Minute})
			time.Sleep(time.Second)
			tr.advance("a", 60, time.Second)
		}
		if got, want := fmt.Sprint(seen), "[0.5 1s 0.625 3s 1 0s]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
