package bench

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
)

// Options describe a benchmark. Keyword, Corpus and Out are needed.
// Start from [DefaultOptions] to get what the command does.
type Options struct {
	Keyword string
	Corpus  corpus.Options
	// SNRs gives one noisy condition each, in decibels. Noise that no condition uses gives one at 10.
	SNRs []float64
	// Conditions are further ones beside clean, such as "room+noise:snr=5", or "home" for the standard set.
	Conditions []string
	// Engines is empty for every installed engine that has a model for the keyword.
	Engines []engines.Spec
	// Models are files, and folders of them, that each run on the engine that they fit. With any, Engines may be empty for no others.
	Models []string
	// NoSweep measures an engine whose spec has no settings at its default alone, as a device would run it.
	NoSweep bool
	// Warnings are logged at the start, and kept with the results.
	Warnings []string
	// MaxSettings thins the default sweep of engines that run once for each setting. Zero keeps it whole.
	MaxSettings int
	// Sweep is SweepFull when empty.
	Sweep Sweep
	// Refine lets a run add settings to an engine's default sweep: the engine's own default, and unless the sweep is
	// thinned, finer ones beside each advised setting. It does not apply to a shard or a room.
	Refine bool
	// Targets are in false alarms per hour: by default 0.1, 0.5 and 1.
	Targets []float64
	// Out is the run's folder. What it already holds of the same corpus is not computed again.
	Out string
	// Shard makes the run a part of a benchmark. Its results have no curves until [Merge] has joined all parts.
	Shard metrics.Shard
	// Jobs is how many engines run at once: by default one for each core, if memory allows.
	Jobs   int
	Worker worker.Options
	// Room, if not nil, makes the run acoustic: engines get what it records of each segment.
	Room Room
	// Listeners also run each engine behind these kinds of listener, to show what the loop loses.
	Listeners []string
	// ListenerConfig is listener.DefaultConfig when nil.
	ListenerConfig *listener.Config
	// Python, if set, is an interpreter whose installed listeners run in place of the ports.
	Python string
	// MycroftConf is the file that ListenerConfig was read from, if any. An installed listener gets all of it.
	MycroftConf string
	// Profile ends the run with a short measurement of each engine's cost.
	Profile bool
	// MaxUnusable is the share of a dataset's files that may be unusable. Beyond it
	// the run stops with corpus.ErrDamaged. It is 0.05 when nil, and 1 is no limit.
	MaxUnusable *float64
	// Playable is how many missed clips and false alarms the report can play, up to MaxPlayable.
	Playable int
	// Export, if not empty, is a folder that gets all of them as WAV files.
	Export string

	// Log gets events as they happen, such as an engine's failure. It may be nil.
	Log *slog.Logger
	// Progress, if not nil, is called from one goroutine at a time.
	Progress func(Progress)
}

// DefaultOptions are those of the bench command. Options that are left at zero differ only in
// doing no further work: they refine no sweep, measure no cost and keep no recordings.
func DefaultOptions() Options {
	return Options{
		Sweep:       SweepFull,
		Refine:      true,
		Targets:     []float64{0.1, 0.5, 1},
		Profile:     true,
		MaxUnusable: new(0.05),
		Playable:    40,
	}
}

// MaxPlayable keeps a report to a size that a phone opens: a clip adds about 0.1 MB.
const MaxPlayable = 500

// complete checks the options and fills in defaults.
func (o *Options) complete() (err error) {
	o.Out = filepath.Clean(o.Out)
	o.Keyword = engines.NormalKeyword(o.Keyword)
	if o.Jobs < 0 {
		return fmt.Errorf("%d jobs: at least 1 is needed", o.Jobs)
	}
	if o.MaxSettings < 0 {
		return fmt.Errorf("%d settings: at least 1 is needed", o.MaxSettings)
	}
	if o.Jobs == 0 {
		o.Jobs = jobsFor(runtime.GOMAXPROCS(0), board.AvailableMemory())
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))

	o.Listeners = slices.Compact(slices.Sorted(slices.Values(o.Listeners)))
	o.ListenerConfig = cmp.Or(o.ListenerConfig, new(listener.DefaultConfig()))
	if o.Python != "" && len(o.Listeners) == 0 {
		return errors.New("a Python is for a run through listeners: name a listener too")
	}
	for _, kind := range o.Listeners {
		if err := listener.CheckKind(kind); err != nil {
			return err
		}
	}

	if len(o.Targets) == 0 {
		o.Targets = DefaultOptions().Targets
	}
	if o.Targets, err = score.CheckTargets(o.Targets); err != nil {
		return err
	}
	o.MaxUnusable = cmp.Or(o.MaxUnusable, DefaultOptions().MaxUnusable)
	if o.Playable < 0 || o.Playable > MaxPlayable {
		return fmt.Errorf("%d playable clips is outside 0 to %d", o.Playable, MaxPlayable)
	}
	if _, err := metrics.ParseShard(o.Shard.String()); err != nil && o.Shard.String() != "" {
		return err
	}
	if err := o.checkSweep(); err != nil {
		return err
	}
	if o.Export != "" {
		return o.checkExport()
	}
	return nil
}

// A job is a worker and the segment that it hears. Reserve is for this process, and the segment that is rendered ahead.
const jobBytes, reserveBytes = 80e6, 80e6

// jobsFor is one job for each core, or as many as fit into the memory that is free.
func jobsFor(cores int, freeBytes float64) int {
	return int(max(1, min(float64(cores), (freeBytes-reserveBytes)/jobBytes)))
}
