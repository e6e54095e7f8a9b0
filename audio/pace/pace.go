// Package pace makes stored audio arrive as a microphone's would.
package pace

import (
	"context"
	"time"

	"github.com/piwwbench/piwwbench/audio"
)

// A Clock starts at its first Wait. The zero value is ready.
type Clock struct{ due time.Time }

// Wait returns when n more samples would have been recorded. After a stall of
// over a second it goes on from now, and sends no burst to catch up.
func (c *Clock) Wait(ctx context.Context, n int) error {
	if now := time.Now(); now.Sub(c.due) > time.Second {
		c.due = now
	}
	c.due = c.due.Add(audio.Duration(int64(n)))
	return Sleep(ctx, time.Until(c.due))
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
