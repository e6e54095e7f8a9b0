package watch

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/metrics"
)

const (
	// A press confirms a detection up to pressAfter before it, or pressBefore after it.
	pressAfter  = 3 * time.Second
	pressBefore = time.Second
	// reportDelay allows for an engine that is a full queue behind the audio.
	reportDelay = 3 * time.Second
)

// A Confirmer matches detections with presses of the button that means "I just
// said the wake word". Each press and each detection is counted once, a few
// seconds late, when nothing can match it any more.
type Confirmer struct {
	mu      sync.Mutex
	counts  map[string]metrics.Confirmations
	waiting map[string][]time.Time // detections, by engine
	presses []time.Time
}

// NewConfirmer counts for the labelled engines.
func NewConfirmer(engines []string) *Confirmer {
	c := &Confirmer{counts: map[string]metrics.Confirmations{}, waiting: map[string][]time.Time{}}
	for _, e := range engines {
		c.counts[e] = metrics.Confirmations{}
	}
	return c
}

// Detect records a detection.
func (c *Confirmer) Detect(engine string, at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[engine] = append(c.waiting[engine], at)
	c.settle(at)
}

// Press records a press. One within a second of the last is a slip of the finger, since no engine detects that often.
func (c *Confirmer) Press(at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.presses); n == 0 || at.Sub(c.presses[n-1]) >= time.Second {
		c.presses = append(c.presses, at)
	}
	c.settle(at)
}

// Counts returns what has been settled by now.
func (c *Confirmer) Counts(now time.Time) map[string]metrics.Confirmations {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settle(now)
	return maps.Clone(c.counts)
}

func (c *Confirmer) settle(now time.Time) {
	due := 0
	for due < len(c.presses) && now.Sub(c.presses[due]) > pressBefore+reportDelay {
		due++
	}
	for engine, count := range c.counts {
		waiting := c.waiting[engine]
		for _, press := range c.presses[:due] {
			// The earliest match leaves later detections for later presses.
			if i := slices.IndexFunc(waiting, func(t time.Time) bool { return press.Sub(t) <= pressAfter && t.Sub(press) <= pressBefore }); i >= 0 {
				waiting = slices.Delete(waiting, i, i+1)
				count.Hits++
			} else {
				count.Misses++
			}
		}
		for ; len(waiting) > 0 && now.Sub(waiting[0]) > pressAfter+pressBefore+reportDelay; waiting = waiting[1:] {
			count.Unconfirmed++
		}
		c.counts[engine], c.waiting[engine] = count, waiting
	}
	c.presses = c.presses[due:]
}
