package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/internal/budget"
	"github.com/piwwbench/piwwbench/metrics"
)

// A capture keeps what a bus carries during one scenario, with times, and with
// renamed types under their old names. Unlike a bus.CaptureSession, it goes on between and after turns.
type capture struct {
	scenario *script
	bus      bus.Bus
	stop     func()

	mu       sync.Mutex
	clock    func() float64
	messages []metrics.Captured
	unifier  bus.Unifier
	budget   budget.Budget
	// echoes counts injected messages, by type, that have yet to come back.
	echoes map[string]int
	// A turn ends at one of until.
	until   []string
	ended   chan struct{}
	session bus.Session
	err     error
}

func newCapture(s *script, b bus.Bus, clock func() float64) *capture {
	c := &capture{scenario: s, bus: b, clock: clock, echoes: map[string]int{}, messages: []metrics.Captured{}}
	c.stop = b.Subscribe(bus.All, c.hear)
	return c
}

func (c *capture) hear(m bus.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var fresh bool
	m.Type, fresh = c.unifier.Unify(m.Type)
	if !fresh || m.Type == bus.Greeting {
		return
	}
	if c.echoes[m.Type] > 0 {
		c.echoes[m.Type]--
		return
	}
	if !c.scenario.ignores(m.Type) && c.err == nil {
		c.err = c.keep(m)
	}
	if c.ended != nil && (named(c.until, m.Type) || c.err != nil) {
		close(c.ended)
		c.ended = nil
	}
}

func (c *capture) keep(m bus.Message) error {
	if err := c.budget.Spend(m.Type, m.Data, m.Context); err != nil {
		return err
	}
	async := c.scenario.isAsync(m.Type)
	c.messages = append(c.messages, metrics.Captured{Seconds: c.clock(), Type: m.Type, Data: m.Data, Context: m.Context, Async: async})
	// Others on a real bus speak in the default session, which must not replace the conversation's.
	inTurn := !async && c.ended != nil
	if s := m.Session(); inTurn && s != nil && (c.session == nil || s.ID() == c.session.ID()) {
		c.session = s
	}
	return nil
}

func (c *capture) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// inject sends a message that is not captured.
func (c *capture) inject(m message) error {
	c.locked(func() { c.echoes[bus.OldName(m.Type)]++ })
	return c.bus.Emit(m.bus())
}

// converse takes the scenario's turns, each in the session that the last one
// left. It returns a fault for a turn that does not end. On a local bus nothing
// can come later, so there is no waiting.
func (c *capture) converse(ctx context.Context, wait bool) (fault string, err error) {
	for i, t := range c.scenario.Turns {
		m, until, ended := t.Message.bus(), t.Until, make(chan struct{})
		if until == nil {
			until = []string{bus.UtteranceHandled}
		}
		c.locked(func() {
			if m.Session() == nil && c.session != nil {
				m = m.WithSession(c.session)
			}
			c.until, c.ended, c.session = until, ended, m.Session()
		})
		if err := c.bus.Emit(m); err != nil {
			return "", err
		}
		timeout := cmp.Or(t.Timeout.duration(), bus.DefaultTimeout)
		if wait {
			select {
			case <-ended:
			case <-c.bus.Lost():
			case <-ctx.Done():
			case <-time.After(timeout):
			}
		}
		select {
		case <-ended:
		default:
			return fmt.Sprintf("turn %d (%s) did not end with %s within %v", i+1, m.Type, strings.Join(until, " or "), timeout), nil
		}
	}
	return "", nil
}

// finish returns the messages, or an error if some may be missing.
func (c *capture) finish(ctx context.Context) (messages []metrics.Captured, err error) {
	err = c.bus.Sync(ctx)
	c.stop()
	c.locked(func() { messages, err = slices.Clone(c.messages), cmp.Or(c.err, err) })
	return messages, err
}
