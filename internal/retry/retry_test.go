package retry_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/piwwbench/piwwbench/internal/retry"
)

func TestPausesDoubleUntilAnAttemptLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := retry.Backoff{Longest: 5 * time.Second}
		var pauses []time.Duration
		for _, attempt := range []time.Duration{0, 0, 1, 0, 4, 6, 0} {
			time.Sleep(attempt * time.Second)
			started := time.Now()
			b.Wait(t.Context())
			pauses = append(pauses, time.Since(started))
		}
		if got, want := fmt.Sprint(pauses), "[1s 2s 4s 5s 5s 1s 2s]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if b.Wait(ctx) {
			t.Error("a pause outlived its context")
		}
	})
}
