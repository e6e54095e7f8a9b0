package pace

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		var c Clock
		started := time.Now()
		// Work does not add up, a short stall is caught up, and a long one is not.
		for _, step := range []struct{ work, want time.Duration }{{0, 80 * ms}, {30 * ms, 160 * ms}, {100 * ms, 260 * ms}, {0, 320 * ms}, {5000 * ms, 5400 * ms}} {
			time.Sleep(step.work)
			if err := c.Wait(t.Context(), 1280); err != nil || time.Since(started) != step.want {
				t.Errorf("returned %v at %v, want %v", err, time.Since(started), step.want)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), ms)
		defer cancel()
		if err := c.Wait(ctx, 1280); !errors.Is(err, context.DeadlineExceeded) || time.Since(started) != 5401*ms {
			t.Errorf("returned %v at %v", err, time.Since(started))
		}
	})
}
