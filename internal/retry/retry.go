// Package retry spaces out attempts at something that keeps failing.
package retry

import (
	"context"
	"time"
)

// A Backoff gives pauses that double from a second up to Longest.
type Backoff struct {
	Longest time.Duration

	last time.Duration
	// due is when the attempt after the last pause began.
	due time.Time
}

// Next is the pause after a failure. An attempt that outlasted Longest had recovered, so the pauses start again.
func (b *Backoff) Next() time.Duration {
	if time.Since(b.due) > b.Longest {
		b.Reset()
	}
	b.last = min(max(2*b.last, time.Second), b.Longest)
	b.due = time.Now().Add(b.last)
	return b.last
}

// Wait sleeps for the next pause, and reports false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context) bool {
	select {
	case <-time.After(b.Next()):
		return true
	case <-ctx.Done():
		return false
	}
}

// Reset makes the next pause the shortest.
func (b *Backoff) Reset() { b.last = 0 }
