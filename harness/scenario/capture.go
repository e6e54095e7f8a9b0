package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/metrics"
)

// capture starts to keep all that a bus carries during the scenario.
func (s *script) capture(b bus.Bus, clock func() float64) *bus.CaptureSession {
	ignored := slices.Concat(oldNames(s.Ignore), bus.DefaultIgnored())
	c := bus.NewCaptureSession(b, bus.CaptureOptions{Whole: true, Async: oldNames(s.Async), Ignored: ignored, IgnoreGUI: !s.KeepGUI})
	c.SetClock(clock)
	return c
}

func oldNames(types []string) (old []string) {
	for _, msgType := range types {
		old = append(old, bus.OldName(msgType))
	}
	return old
}

// converse takes the scenario's turns, each in the session that the last one
// left. It returns a fault for a turn that does not end. On a local bus nothing
// can come later, so there is no waiting.
func (s *script) converse(ctx context.Context, c *bus.CaptureSession, local bool) (fault string, err error) {
	for i, t := range s.Turns {
		until := t.Until
		if until == nil {
			until = []string{bus.UtteranceHandled}
		}
		timeout := cmp.Or(t.Timeout.duration(), bus.DefaultTimeout)
		wait := timeout
		if local {
			wait = time.Nanosecond
		}
		if ended, err := c.CaptureUntil(ctx, t.Message, oldNames(until), wait); err != nil {
			return "", err
		} else if !ended {
			return fmt.Sprintf("turn %d (%s) did not end with %s within %v", i+1, t.Message.Type, strings.Join(until, " or "), timeout), nil
		}
	}
	return "", nil
}

// finish ends a capture. It returns the messages, and an error if some may be missing.
func finish(ctx context.Context, b bus.Bus, c *bus.CaptureSession) ([]metrics.Captured, error) {
	syncErr := b.Sync(ctx)
	c.Finish()
	records, err := c.Records()
	messages := []metrics.Captured{}
	for _, r := range records {
		messages = append(messages, metrics.Captured{Seconds: r.Seconds, Type: r.Type, Data: r.Data, Context: r.Context, Async: r.Async})
	}
	return messages, cmp.Or(err, syncErr)
}
