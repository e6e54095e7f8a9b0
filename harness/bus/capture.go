package bus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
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
	// Whole follows all that a device says. The capture goes on between and after interactions, leaves
	// out the greeting, and holds each event once, under its [OldName], which the lists must use too.
	Whole bool
}

// ErrFlood means that a capture was given up at 10,000 messages or 16 MB, to bound its memory.
var ErrFlood = errors.New("the bus carried over 10,000 messages or 16 MB in one capture: ignore the types that flood it")

// A Record is a captured message, with its time by the clock of [CaptureSession.SetClock].
type Record struct {
	Message
	Seconds float64
	Async   bool
}

// A CaptureSession records the messages of one or more interactions. It listens
// from when it is made until Finish.
type CaptureSession struct {
	bus    Bus
	opts   CaptureOptions
	cancel func()

	mu      sync.Mutex
	records []Record
	bytes   int
	clock   func() float64
	unifier Unifier
	// echoes counts injected messages, by type, that have yet to come back.
	echoes map[string]int
	// session is for the next source that has none.
	session Session
	// The current interaction ends at one of until.
	until           []string
	done            chan struct{}
	ended, finished bool
	err             error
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
	c := &CaptureSession{bus: b, opts: opts, clock: func() float64 { return 0 }, echoes: map[string]int{}, until: opts.End, done: make(chan struct{})}
	if opts.Whole {
		c.end() // what comes before the first source belongs to no interaction
	}
	c.cancel = b.Subscribe(All, c.route)
	return c
}

// SetClock times the messages from now on, and puts the earlier ones at zero.
func (c *CaptureSession) SetClock(seconds func() float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clock = seconds
	for i := range c.records {
		c.records[i].Seconds = 0
	}
}

func (c *CaptureSession) route(m Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := !c.ended
	if c.opts.Whole {
		m.Type, wanted = c.unifier.Unify(m.Type)
		wanted = wanted && m.Type != Greeting
	}
	if !wanted || c.err != nil {
		return
	}
	if c.echoes[m.Type] > 0 {
		c.echoes[m.Type]--
		return
	}
	if async := slices.Contains(c.opts.Async, m.Type); async || !slices.Contains(c.opts.Ignored, m.Type) {
		c.err = c.keep(m, async)
	}
	if c.err != nil || slices.Contains(c.until, m.Type) {
		c.end()
	}
}

func (c *CaptureSession) keep(m Message, async bool) error {
	c.bytes += len(m.Type) + size(m.Data) + size(m.Context)
	if len(c.records) == 10_000 || c.bytes > 16e6 {
		return ErrFlood
	}
	c.records = append(c.records, Record{m, c.clock(), async})
	// Others on a device's bus speak in the default session, which must not replace the conversation's.
	s := m.Session()
	foreign := c.opts.Whole && (s == nil || c.session != nil && s.ID() != c.session.ID())
	if !async && !c.ended && !foreign {
		c.session = s
	}
	return nil
}

// size estimates the memory of a decoded value, which can be many times that of its text.
func size(v any) int {
	total := 32
	switch v := v.(type) {
	case string:
		total += len(v)
	case []any:
		for _, item := range v {
			total += size(item)
		}
	case map[string]any:
		for key, item := range v {
			total += 32 + len(key) + size(item)
		}
	}
	return total
}

func (c *CaptureSession) end() {
	if !c.ended {
		c.ended = true
		close(c.done)
	}
}

// Inject emits a message that a Whole capture does not record.
func (c *CaptureSession) Inject(m Message) error {
	c.mu.Lock()
	c.echoes[OldName(m.Type)]++
	c.mu.Unlock()
	return c.bus.Emit(m)
}

// Capture emits source, which is captured too, and waits for an end type. It
// reports whether one came within the timeout, which is DefaultTimeout when
// zero. Running out of time is not an error; losing the bus is. Calls
// accumulate, and a source with no session takes that of the last response.
func (c *CaptureSession) Capture(ctx context.Context, source Message, timeout time.Duration) (ended bool, err error) {
	return c.CaptureUntil(ctx, source, c.opts.End, timeout)
}

// CaptureUntil is Capture for an interaction that has end types of its own.
func (c *CaptureSession) CaptureUntil(ctx context.Context, source Message, end []string, timeout time.Duration) (ended bool, err error) {
	source, done, err := c.begin(source, end)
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
func (c *CaptureSession) begin(source Message, end []string) (Message, <-chan struct{}, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return source, nil, errors.New("the capture session has finished: make a new one")
	}
	if c.err != nil {
		return source, nil, c.err
	}
	if source.Session() == nil && c.session != nil {
		source = source.WithSession(c.session)
	}
	if c.opts.Whole {
		c.session = source.Session()
	}
	c.until = end
	if c.ended {
		c.ended, c.done = false, make(chan struct{})
	}
	return source, c.done, nil
}

// Done is closed when the current interaction has ended. Unless the capture
// is Whole, later messages are dropped until the next Capture.
func (c *CaptureSession) Done() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.done
}

// Records returns all the messages so far, and ErrFlood if some are missing.
func (c *CaptureSession) Records() ([]Record, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.records), c.err
}

// Responses returns the ordered messages so far.
func (c *CaptureSession) Responses() []Message { return c.messages(false) }

// AsyncResponses returns the messages of the Async types so far.
func (c *CaptureSession) AsyncResponses() []Message { return c.messages(true) }

func (c *CaptureSession) messages(async bool) (messages []Message) {
	records, _ := c.Records() // Capture reports a flood
	for _, r := range records {
		if r.Async == async {
			messages = append(messages, r.Message)
		}
	}
	return messages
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
