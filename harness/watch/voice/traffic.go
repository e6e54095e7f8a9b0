// Package voice runs listeners on live audio, and keeps count of what
// listeners say: a port on the watch, or an installed one through a tap on its bus.
package voice

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/internal/retry"
	"github.com/piwwbench/piwwbench/metrics"
)

// counted are the types that have a count of their own. Anyone on a bus can
// make up types, so the rest share one.
var counted = []string{
	bus.WakeWord, bus.RecordBegin, bus.RecordEnd, bus.Utterance, bus.Unknown, bus.ClassicUnknown, bus.Awoken, bus.Listen, bus.Sleep,
	"recognizer_loop:wakeupword", "recognizer_loop:hotword", bus.UtteranceHandled, "speak", other,
}

const other = "other"

// A counter keeps one listener's traffic.
type counter struct {
	mu      sync.Mutex
	traffic metrics.Traffic
	unifier bus.Unifier
	// woke and began are of the interaction under way.
	woke, began time.Time
}

func (c *counter) setUp(listener, source string) {
	c.traffic = metrics.Traffic{Listener: listener, Source: source, Messages: map[string]uint64{}}
	latency := metrics.NewHistogram(0.01, 0.05, 0.25, 1, 2, 4, 8, 16, 32)
	c.traffic.WakeToRecord, c.traffic.RecordToUtterance = latency, latency
	for _, msgType := range counted {
		c.traffic.Messages[msgType] = 0
	}
}

func (c *counter) update(change func(*metrics.Traffic)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.traffic)
}

func (c *counter) count(m bus.Message, now time.Time) {
	c.update(func(t *metrics.Traffic) {
		msgType, fresh := c.unifier.Unify(m.Type)
		if !fresh {
			return
		}
		if !slices.Contains(counted, msgType) {
			msgType = other
		}
		t.Messages[msgType]++
		// A start that is older than this belongs to an interaction that was abandoned.
		since := func(start *time.Time, l *metrics.Histogram) {
			if d := now.Sub(*start); d < time.Minute {
				l.Add(d.Seconds())
			}
			*start = time.Time{}
		}
		switch msgType {
		case bus.WakeWord:
			c.woke = now
		case bus.RecordBegin:
			since(&c.woke, &t.WakeToRecord)
			c.began = now
		case bus.Utterance:
			since(&c.began, &t.RecordToUtterance)
		case bus.Unknown, bus.ClassicUnknown:
			c.began = time.Time{}
		}
	})
}

// Traffic may be called at any time.
func (c *counter) Traffic() (traffic metrics.Traffic) {
	c.update(func(t *metrics.Traffic) {
		traffic = *t
		traffic.Messages = maps.Clone(t.Messages)
	})
	return traffic
}

func (c *counter) mark(up bool) {
	c.update(func(t *metrics.Traffic) {
		t.Up, c.unifier = up, bus.Unifier{}
		if up {
			t.Problem = ""
		}
	})
}

// persist calls run until ctx ends, with growing pauses after its failures.
func (c *counter) persist(ctx context.Context, log *slog.Logger, run func() error) {
	backoff := retry.Backoff{Longest: 16 * time.Second}
	for {
		err := run()
		if err == nil || ctx.Err() != nil {
			return
		}
		c.update(func(t *metrics.Traffic) {
			if t.Problem == "" {
				log.Error("listener down; trying again until it is back", "listener", t.Listener, "reason", err)
			}
			t.Problem = err.Error()
		})
		if !backoff.Wait(ctx) {
			return
		}
	}
}
