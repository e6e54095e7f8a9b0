package voice

import (
	"context"
	"log/slog"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/metrics"
)

// A Tap counts the messages on a real bus. It sends nothing, and keeps none of their content.
type Tap struct {
	url       string
	processes processes
	counter
	client *bus.Client // the latest, under the counter's lock
}

// NewTap returns a tap that is not connected yet. The installed listener's
// process or unit may be named.
func NewTap(url, process, unit string) *Tap {
	t := &Tap{url: url, processes: processes{process: process, unit: unit, table: proc.System}}
	t.setUp("installed", "bus")
	return t
}

// Run stays connected until ctx ends.
func (t *Tap) Run(ctx context.Context, log *slog.Logger) {
	t.persist(ctx, log, func() error {
		client, err := bus.Dial(ctx, t.url)
		if err != nil {
			return err
		}
		defer client.Close()
		client.Subscribe(bus.All, func(m bus.Message) {
			if m.Type != bus.Greeting {
				t.count(m, time.Now())
			}
		})
		t.update(func(traffic *metrics.Traffic) {
			if t.client != nil {
				traffic.SkippedFrames += t.client.Skipped()
			}
			t.client = client
		})
		t.mark(true)
		defer t.mark(false)
		select {
		case <-client.Lost():
			return client.Sync(ctx)
		case <-ctx.Done():
			return nil
		}
	})
}

// Traffic may be called at any time. The tap is up while it is connected and the listener is not known to be dead.
func (t *Tap) Traffic() metrics.Traffic {
	traffic := t.counter.Traffic()
	t.update(func(earlier *metrics.Traffic) {
		if t.client != nil {
			traffic.SkippedFrames = earlier.SkippedFrames + t.client.Skipped()
		}
	})
	if err := t.processes.check(); err != nil && traffic.Problem == "" {
		traffic.Up = false
		traffic.Problem = err.Error()
	}
	return traffic
}

// Usage reads /proc. It is nil when no processes were named.
func (t *Tap) Usage() *metrics.Usage {
	if t.processes.process == "" && t.processes.unit == "" {
		return nil
	}
	return new(t.processes.usage())
}
