package profile

import (
	"time"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/board"
)

// The defaults of a profile.
const (
	DefaultLength = 30 * time.Second
	DefaultRuns   = 5
)

const (
	maxLength = 10 * time.Minute
	maxRuns   = 100
	// warmUp is how much audio each run hears before it is timed.
	warmUp = 3 * time.Second
)

// Options describe a profile. Keyword and Audio are needed.
type Options struct {
	Keyword string
	// Engines is empty for every installed engine that has a model for the keyword. Each takes one setting.
	Engines []engines.Spec
	Audio   Audio
	// Runs is how often each engine is timed: at most 100, and DefaultRuns when zero.
	Runs int
	// Paced feeds each frame when a microphone would. A governor then lowers the
	// clock and caches go cold between frames, so the cost is often higher.
	Paced  bool
	Worker worker.Options
	// Progress, if not nil, gets the share of runs that is done.
	Progress func(share float64)

	board board.Board // for tests
}
