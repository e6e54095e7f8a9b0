package board

import (
	"context"
	"maps"
	"sync"
	"time"
)

const (
	// refresh is how often the kernel renews its copy of the throttling bits, and so how long a dip stays visible.
	refresh = 2 * time.Second
	// sampleEvery leaves a busy machine three chances to be late.
	sampleEvery = refresh / 4
)

// Throttling is the sampler of this machine whose counts are exported as metrics, once something runs it.
var Throttling = &Sampler{Board: This}

// A Sampler counts the times that the firmware began to throttle a board.
type Sampler struct {
	Board Board

	mu          sync.Mutex
	now, sticky map[string]bool // as last read
	counts      map[string]uint64
}

// Run samples until ctx ends.
func (s *Sampler) Run(ctx context.Context) {
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for {
		s.sample()
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// Counts has an entry for each of Throttles that the board reports. It is nil until there is one.
func (s *Sampler) Counts() map[string]uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.counts)
}

func (s *Sampler) sample() {
	now, sticky := s.Board.throttling()
	if now == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts = map[string]uint64{}
		// What the firmware remembers at the start may be days old.
		s.sticky = sticky
	}
	for name, applies := range now {
		count := s.counts[name]
		cameAndWent := sticky[name] && !s.sticky[name]
		if !s.now[name] && (applies || cameAndWent) {
			count++
		}
		s.counts[name] = count
	}
	s.now = now
	s.sticky = sticky
}

// Watch samples the board until finish is called or ctx ends. Finish says for each of Throttles that the board
// reports whether it applied meanwhile. On such a board, it first waits for the kernel's next copy of the bits.
func (b Board) Watch(ctx context.Context) (finish func() map[string]bool) {
	ctx, stop := context.WithCancel(ctx)
	sampler := &Sampler{Board: b}
	sampler.sample()
	var running sync.WaitGroup
	running.Go(func() { sampler.Run(ctx) })
	return func() map[string]bool {
		defer running.Wait()
		defer stop()
		if sampler.Counts() == nil {
			return nil
		}
		select {
		case <-time.After(refresh + sampleEvery):
		case <-ctx.Done():
		}
		seen := map[string]bool{}
		for name, count := range sampler.Counts() {
			seen[name] = count > 0
		}
		return seen
	}
}
