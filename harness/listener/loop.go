package listener

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
)

const (
	// maxPending bounds the bus messages that wait while a chunk is handled.
	maxPending = 1000
	// maxKept bounds audio that upstream keeps without limit: five minutes.
	maxKept = 300 * audio.SampleRate
)

// A loop is what the three listeners share: their parts, the clock, and the rule that only
// one chunk or bus message is handled at a time. Messages come from other
// goroutines, and from handlers of the loop's own messages, so one that finds
// the loop busy is left for whoever is busy.
type loop struct {
	config Config
	parts  Parts
	dt     float64 // seconds in a chunk
	reads  atomic.Int64
	step   func(chunk []int16)
	state  atomic.Value // string
	muted  bool

	mu      sync.Mutex
	idle    sync.Cond
	busy    bool
	pending []func()
	err     error
	cancels []func()
	// latest is the type of the last request, and when it came.
	latest   string
	latestAt float64
}

func (l *loop) setUp(state string, step func([]int16)) {
	l.dt = audio.Seconds(int64(l.parts.Microphone.ChunkLength()))
	l.step = step
	l.idle.L = &l.mu
	l.enter(state)
}

func (l *loop) enter(state string) { l.state.Store(state) }

// State implements [Listener].
func (l *loop) State() string { return l.state.Load().(string) }

// Idle implements [Listener].
func (l *loop) Idle() bool { return IsIdle(l.State()) }

// Muted reports whether the loop has been told to ignore its microphone.
func (l *loop) Muted() bool { return l.muted }

// Seconds implements [Listener].
func (l *loop) Seconds() float64 { return float64(l.reads.Load()) * l.dt }

// ClockOrigin is upstream's wall clock when the audio starts. Rounding decides some
// boundaries, so the ports and the real listeners must be given the same.
const ClockOrigin = 1000

// now stands for upstream's wall clock. The conversion keeps arm64 from fusing the sum with a product.
func (l *loop) now() float64 { return ClockOrigin + float64(l.Seconds()) }

// Run implements [Listener].
func (l *loop) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		// Counted first, so that a message handled during the read has this chunk's time.
		l.reads.Add(1)
		chunk, err := l.parts.Microphone.ReadChunk()
		if err != nil {
			l.reads.Add(-1)
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := l.exclusively(func() { l.step(chunk) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// exclusively runs f when the loop is free, and returns the first error from the bus.
func (l *loop) exclusively(f func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.busy {
		l.idle.Wait()
	}
	l.work(f)
	return l.err
}

// work runs f and then whatever arrived meanwhile. It is called with mu held and the loop free.
func (l *loop) work(f func()) {
	l.busy = true
	for {
		func() {
			l.mu.Unlock()
			defer l.mu.Lock()
			f()
		}()
		if len(l.pending) == 0 {
			break
		}
		f, l.pending = l.pending[0], l.pending[1:]
	}
	l.busy = false
	l.idle.Broadcast()
}

// handle takes requests under their old names and their new ones. The handlers are listed by the old.
func (l *loop) handle(b bus.Bus, handlers map[string]func(bus.Message)) {
	for old, handler := range handlers {
		for _, msgType := range bus.Names(old) {
			l.cancels = append(l.cancels, b.Subscribe(msgType, func(m bus.Message) { l.request(handler, m) }))
		}
	}
}

func (l *loop) request(handler func(bus.Message), m bus.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch f := func() { handler(m) }; {
	case l.repeats(m.Type):
	case !l.busy:
		l.work(f)
	case len(l.pending) < maxPending:
		l.pending = append(l.pending, f)
	case l.err == nil:
		l.err = errors.New("the bus is flooding the listener with requests")
	}
}

// repeats reports whether a request is the last one again under its other name, as some senders give both.
func (l *loop) repeats(msgType string) bool {
	twin := msgType != l.latest && bus.OldName(msgType) == bus.OldName(l.latest) && l.Seconds()-l.latestAt < 1
	l.latest = msgType
	l.latestAt = l.Seconds()
	if twin {
		l.latest = ""
	}
	return twin
}

func (l *loop) emit(b bus.Bus, m bus.Message) {
	if err := b.Emit(m); err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.err == nil {
			l.err = err
		}
	}
}

// Close implements [Listener].
func (l *loop) Close() {
	for _, cancel := range l.cancels {
		cancel()
	}
}

// keep appends a chunk, and forgets the older half of more than maxKept.
func keep(samples, chunk []int16) []int16 {
	if len(samples) > maxKept {
		samples = samples[len(samples)/2:]
	}
	return append(samples, chunk...)
}

// A queue holds the latest chunks.
type queue struct {
	chunks [][]int16
	limit  int
}

func (q *queue) push(chunk []int16) {
	if q.chunks = append(q.chunks, chunk); len(q.chunks) > q.limit {
		q.pop()
	}
}

func (q *queue) pop() []int16 {
	oldest := q.chunks[0]
	q.chunks = q.chunks[:copy(q.chunks, q.chunks[1:])]
	return oldest
}

func (q *queue) clear() { q.chunks = q.chunks[:0] }

// transcribe takes a panic for an error, as upstream takes any exception.
func transcribe(stt STT, samples []int16, lang string) (hypotheses []Hypothesis, err error) {
	defer func() {
		if recover() != nil {
			hypotheses, err = nil, errors.New("the STT panicked")
		}
	}()
	if hypotheses, err = stt.Transcribe(samples, lang); err != nil {
		return nil, err
	}
	return hypotheses, nil
}
