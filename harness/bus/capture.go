package bus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/harness/internal/budget"
)

// DefaultTimeout is how long Capture waits for the end of an interaction.
const DefaultTimeout = 20 * time.Second

// DefaultIgnored returns the types that a capture drops unless told otherwise.
func DefaultIgnored() []string { return []string{"ovos.skills.settings_changed"} }

// GUIIgnored returns the types that IgnoreGUI drops.
func GUIIgnored() []string {
	return []string{"gui.clear.namespace", "gui.value.set", "mycroft.gui.screen.close", "gui.page.show"}
}

// CaptureOptions route messages by type. A nil list takes its default, and an empty one stays empty.
type CaptureOptions struct {
	// End types are routed like any other, and then end the interaction. The default is ovos.utterance.handled.
	End []string
	// Async types arrive in no fixed order, and are kept apart. They are never ignored.
	Async []string
	// Ignored types are dropped: by default, DefaultIgnored.
	Ignored   []string
	IgnoreGUI bool
}

// ErrFlood means that a capture was given up at 10,000 messages or 16 MB, to bound its memory.
var ErrFlood = budget.ErrFlood

// A CaptureSession records the messages of one or more interactions. It listens
// from when it is made until Finish.
type CaptureSession struct {
	bus    Bus
	opts   CaptureOptions
	cancel func()

	mu               sync.Mutex
	responses, async []Message
	budget           budget.Budget
	done             chan struct{}
	ended, finished  bool
	err              error
}

// NewCaptureSession starts listening.
func NewCaptureSession(b Bus, opts CaptureOptions) *CaptureSession {
	if opts.End == nil {
		opts.End = []string{UtteranceHandled}
	}
	if opts.Ignored == nil {
		opts.Ignored = DefaultIgnored()
	}
	if opts.IgnoreGUI {
		opts.Ignored = slices.Concat(opts.Ignored, GUIIgnored())
	}
	c := &CaptureSession{bus: b, opts: opts, done: make(chan struct{})}
	c.cancel = b.Subscribe(All, c.route)
	return c
}

func (c *CaptureSession) route(m Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return
	}
	async := slices.Contains(c.opts.Async, m.Type)
	if async || !slices.Contains(c.opts.Ignored, m.Type) {
		c.err = c.budget.Spend(m.Type, m.Data, m.Context)
		switch {
		case c.err != nil:
		case async:
			c.async = append(c.async, m)
		default:
			c.responses = append(c.responses, m)
		}
	}
	if c.err != nil || slices.Contains(c.opts.End, m.Type) {
		c.end()
	}
}

func (c *CaptureSession) end() {
	if !c.ended {
		c.ended = true
		close(c.done)
	}
}

// Capture emits source, which is captured too, and waits for an end type. It
// reports whether one came within the timeout, which is DefaultTimeout when
// zero. Running out of time is not an error; losing the bus is. Calls
// accumulate, and a source with no session takes that of the last response.
func (c *CaptureSession) Capture(ctx context.Context, source Message, timeout time.Duration) (ended bool, err error) {
	source, done, err := c.begin(source)
	if err != nil {
		return false, err
	}
	if err := c.bus.Emit(source); err != nil {
		return false, err
	}
	select {
	case <-done:
	case <-ctx.Done():
		return false, ctx.Err()
	case <-c.bus.Lost():
	case <-time.After(cmp.Or(timeout, DefaultTimeout)):
	}
	c.mu.Lock()
	ended, err = c.ended, c.err
	c.mu.Unlock()
	if !ended {
		return false, c.bus.Sync(ctx)
	}
	return err == nil, err
}

// begin opens an interaction, and gives its source a session.
func (c *CaptureSession) begin(source Message) (Message, <-chan struct{}, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return source, nil, errors.New("the capture session has finished: make a new one")
	}
	if c.err != nil {
		return source, nil, c.err
	}
	if n := len(c.responses); n > 0 && source.Session() == nil && c.responses[n-1].Session() != nil {
		source = source.WithSession(c.responses[n-1].Session())
	}
	if c.ended {
		c.ended, c.done = false, make(chan struct{})
	}
	return source, c.done, nil
}

// Done is closed when the current interaction has ended. Later messages are dropped until the next Capture.
func (c *CaptureSession) Done() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.done
}

// Responses returns the ordered messages so far.
func (c *CaptureSession) Responses() []Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.responses)
}

// AsyncResponses returns the messages of the Async types so far.
func (c *CaptureSession) AsyncResponses() []Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.async)
}

// Finish stops listening and returns the responses. It may be called again.
func (c *CaptureSession) Finish() []Message {
	c.cancel()
	c.mu.Lock()
	c.finished = true
	c.end()
	c.mu.Unlock()
	return c.Responses()
}
