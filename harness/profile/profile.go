// Package profile measures what engines cost to run: CPU, time per frame and memory.
//
// Engines are measured one at a time, each run in a fresh worker after a
// warm-up. Memory is measured in a run of its own, because watching it disturbs
// timing. Cost depends on the audio, so [Load] takes the user's own.
// docs/cost.md defines the figures. The program must call Main of engines/worker.
package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/metrics"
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

// Check reports what would keep Run from starting, and each engine that would fail to load.
func Check(ctx context.Context, opts Options) error {
	choice, err := prepare(ctx, opts)
	return errors.Join(err, choice.Check(ctx))
}

func prepare(ctx context.Context, opts Options) (worker.Choice, error) {
	if opts.Runs < 0 || opts.Runs > maxRuns {
		return worker.Choice{}, fmt.Errorf("%d runs is outside 1 to %d", opts.Runs, maxRuns)
	}
	if len(opts.Audio.Samples) < audio.SampleRate {
		return worker.Choice{}, errors.New("a profile needs at least a second of audio")
	}
	choice, err := worker.Choose(ctx, opts.Engines, opts.Keyword, opts.Worker)
	for i := 0; err == nil && i < len(choice.Ready); i++ {
		_, err = choice.Ready[i].Setting()
	}
	return choice, err
}

// Run measures the engines. One that fails is listed in the profile and is not an error.
func Run(ctx context.Context, opts Options) (*metrics.Profile, error) {
	choice, err := prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	opts.Runs, opts.board = cmp.Or(opts.Runs, DefaultRuns), cmp.Or(opts.board, board.This)
	p := &metrics.Profile{
		Format:        metrics.Format,
		Version:       version.String(),
		Keyword:       engines.NormalKeyword(opts.Keyword),
		Board:         metrics.Board(opts.board.Identify()),
		Audio:         opts.Audio.Name,
		AudioSeconds:  audio.Seconds(int64(len(opts.Audio.Samples))),
		AudioHash:     pcm.Hash(opts.Audio.Samples),
		WarmUpSeconds: warmUp.Seconds(),
		Runs:          opts.Runs,
		Paced:         opts.Paced,
		Engines:       []metrics.Cost{},
		Absent:        describe.Problems(choice.Absent),
	}
	for i, e := range choice.Ready {
		setting, _ := e.Setting() // prepare has refused several
		m := &measurement{opts: opts, engine: e, setting: setting}
		cost, err := m.run(ctx, func(share float64) {
			if opts.Progress != nil {
				opts.Progress((float64(i) + share) / float64(len(choice.Ready)))
			}
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			choice.Failed = append(choice.Failed, worker.Problem{Label: e.Label, Err: err})
			continue
		}
		cost.Warnings = warnings(cost, p.Board)
		p.Engines = append(p.Engines, cost)
	}
	slices.SortStableFunc(p.Engines, func(a, b metrics.Cost) int { return cmp.Compare(rank(a), rank(b)) })
	p.Failed, p.Finished = describe.Problems(choice.Failed), time.Now().UTC().Truncate(time.Second)
	return p, nil
}

// rank puts the cheapest first, and an unknown cost last.
func rank(c metrics.Cost) float64 {
	if !c.Measured.HasCost() {
		return math.Inf(1)
	}
	return c.RealTimeFactor
}

func warnings(c metrics.Cost, b metrics.Board) []string {
	warnings := []string{}
	if !c.Measured.HasCost() {
		return warnings
	}
	if b.Emulated {
		warnings = append(warnings, "measured under emulation, so its times and resident memory are the emulator's")
	}
	if throttled := c.Environment.Throttled; len(throttled) > 0 {
		warnings = append(warnings, "the board was throttled ("+strings.Join(throttled, ", ")+"): check its power supply and cooling")
	}
	if c.Environment.OtherCores > 0.25 {
		warnings = append(warnings, fmt.Sprintf("other work kept %.1f cores busy, which slows an engine", c.Environment.OtherCores))
	}
	if spread := (c.RealTimeFactorHigh - c.RealTimeFactorLow) / c.RealTimeFactor; spread > 0.25 {
		warnings = append(warnings, fmt.Sprintf("its runs differ by %.0f%%", 100*spread))
	}
	return warnings
}
