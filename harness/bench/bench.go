// Package bench measures how often engines miss a wake word at a given rate of false alarms.
//
// [Run] plans the corpus, has workers run every engine at every setting over
// every segment, and appends their firings to the run's folder. Scoring is a
// pure function of those, so a run that is interrupted, extended or spread
// over more cores gives the same counts. The program must call worker.Main.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/ram"
	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

// Options describe a benchmark. Keyword, Corpus and Out are needed.
type Options struct {
	Keyword string
	Corpus  corpus.Options
	// SNRs gives one noisy condition each, in decibels. With noise and none given there is one at 10.
	SNRs []float64
	// Engines is empty for every installed engine that has a model for the keyword.
	Engines []engines.Spec
	// MaxSettings thins the default sweep of engines that run once for each setting. Zero keeps it whole.
	MaxSettings int
	// Sweep is SweepFull when empty.
	Sweep Sweep
	// Refine adds settings between the two that straddle each target. It applies to
	// engines that run at their whole default sweep, and not to a shard or a room.
	Refine bool
	// Targets are in false alarms per hour: by default 0.1, 0.5 and 1.
	Targets []float64
	// Out is the run's folder. What it already holds of the same corpus is not computed again.
	Out string
	// Shard makes the run a part of a benchmark. Its results have no curves until [Merge] has joined all parts.
	Shard Shard
	// Jobs is how many engines run at once: by default one for each core, if memory allows.
	Jobs   int
	Worker worker.Options
	// Room, if not nil, makes the run acoustic: engines get what it records of each segment.
	Room Room
	// Listeners also run each engine behind these kinds of listener, to show what the loop loses.
	Listeners []string
	// ListenerConfig is listener.DefaultConfig when nil.
	ListenerConfig *listener.Config
	// Profile ends the run with a short measurement of each engine's cost.
	Profile bool
	// MaxUnusable is the share of a dataset's files that may be unusable. Beyond it
	// the run stops with corpus.ErrDamaged. When it is nil there is no limit.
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

// MaxPlayable keeps a report to a size that a phone opens: a clip adds about 0.1 MB.
const MaxPlayable = 500

// Progress is how far the computing has come. Passes that were stored already are in neither figure.
type Progress struct {
	// Done and Total are in seconds of audio, counted once for each pass. Total
	// is an estimate, which changes as settings are added and stopped, and when an engine fails.
	Done, Total float64
	// Left is the estimated time to go, or zero while that is unknown.
	Left time.Duration
}

// Share is the part that is done, from 0 to 1.
func (p Progress) Share() float64 {
	if p.Total == 0 {
		return 0
	}
	return p.Done / p.Total
}

// Sample returns the keyword and corpus of the embedded synthetic sample.
func Sample() (keyword string, c corpus.Options) {
	folder := func(name string) []*dataset.Dataset {
		d, err := dataset.FromFS("sample/"+name, sample.Folder(name))
		if err != nil {
			panic(err) // the files are part of the binary
		}
		d.Synthetic = true
		return []*dataset.Dataset{d}
	}
	return sample.Keyword, corpus.Options{Positives: folder("positives"), Background: folder("background"), Noise: folder("noise")}
}

// Check reports what in the options or the datasets would keep Run from
// starting, and each engine that would fail to load. It does not need Out.
func Check(ctx context.Context, opts Options) error {
	_, choice, err := prepare(ctx, opts)
	return errors.Join(err, choice.Check(ctx))
}

func prepare(ctx context.Context, o Options) (r *run, choice worker.Choice, err error) {
	if err = o.complete(); err != nil {
		return nil, choice, err
	}
	r = &run{opts: o, lost: map[int]error{}, conditions: []corpus.Condition{{}}}
	if r.plan, err = corpus.New(o.Corpus); err != nil {
		return nil, choice, err
	}
	if err = r.plan.Check(); err != nil {
		return nil, choice, err
	}
	if r.damage, err = r.plan.Damage(*o.MaxUnusable); err != nil {
		return nil, choice, err
	}
	if choice, err = worker.Choose(ctx, o.Engines, o.Keyword, o.Worker); err != nil {
		return nil, choice, err
	}
	for _, snr := range o.SNRs {
		r.conditions = append(r.conditions, corpus.Condition{Noisy: true, SNR: snr})
	}
	for _, e := range choice.Ready {
		alone := newEntrant(e, o)
		r.entrants = append(r.entrants, alone)
		for _, kind := range o.Listeners {
			r.entrants = append(r.entrants, alone.inListener(kind, *o.ListenerConfig))
		}
	}
	return r, choice, refuseEnrolled(ctx, choice.Ready, o.Corpus.Positives)
}

// Run runs a benchmark, and writes results.json, the CSV files and report.html
// into its folder. An engine that fails is listed in the results and is not an
// error. When ctx ends, only the passes in progress are lost.
func Run(ctx context.Context, opts Options) (_ *metrics.Results, err error) {
	if opts.Out == "" {
		return nil, errors.New("a benchmark needs a folder for its results")
	}
	r, choice, err := prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer func() { err = resumable(err) }()
	if r.store, err = openStore(r.opts.Out, newManifest(r.plan, r.opts), func(s *store) error { return s.verify(ctx, r.plan) }); err != nil {
		return nil, err
	}
	defer r.store.close()
	choice.Log(r.opts.Log)
	if err := r.compute(ctx); err != nil {
		return nil, err
	}
	results, err := r.score(choice)
	if err != nil {
		return nil, err
	}
	if r.opts.Profile && len(results.Engines) > 0 {
		if results.Profile, err = r.profile(ctx, results); err != nil {
			return nil, err
		}
	}
	if results.Shard != nil {
		return results, report.WriteResults(r.opts.Out, results)
	}
	if err := r.keepClips(ctx, results); err != nil {
		return nil, err
	}
	if err = report.WriteFolder(r.opts.Out, results); err == nil && r.opts.Export != "" {
		err = r.export(ctx, results)
	}
	return results, err
}

func checkTargets(targets []float64) ([]float64, error) {
	for _, t := range targets {
		if inRange := t >= 1e-6 && t <= 3600; !inRange {
			return nil, fmt.Errorf("a target of %g false alarms per hour is outside 0.000001 to 3600", t)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(targets))), nil
}

// complete checks the options and fills in defaults.
func (o *Options) complete() (err error) {
	o.Out, o.Keyword = filepath.Clean(o.Out), engines.NormalKeyword(o.Keyword)
	if o.Jobs < 0 {
		return fmt.Errorf("%d jobs: at least 1 is needed", o.Jobs)
	}
	if o.MaxSettings < 0 {
		return fmt.Errorf("%d settings: at least 1 is needed", o.MaxSettings)
	}
	if o.Jobs == 0 {
		o.Jobs = jobsFor(runtime.GOMAXPROCS(0), ram.Available())
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))

	o.Listeners, o.ListenerConfig = slices.Compact(slices.Sorted(slices.Values(o.Listeners))), cmp.Or(o.ListenerConfig, new(listener.DefaultConfig()))
	for _, kind := range o.Listeners {
		if err := listener.CheckKind(kind); err != nil {
			return err
		}
	}

	if len(o.Targets) == 0 {
		o.Targets = []float64{0.1, 0.5, 1}
	}
	if o.Targets, err = checkTargets(o.Targets); err != nil {
		return err
	}
	if o.MaxUnusable = cmp.Or(o.MaxUnusable, new(1.0)); o.Playable < 0 || o.Playable > MaxPlayable {
		return fmt.Errorf("%d playable clips is outside 0 to %d", o.Playable, MaxPlayable)
	}
	if err := cmp.Or(o.Shard.check(), o.checkSweep()); err != nil {
		return err
	}
	if o.Export != "" {
		if err := o.checkExport(); err != nil {
			return err
		}
	}

	switch noisy := len(o.Corpus.Noise) > 0; {
	case noisy && len(o.SNRs) == 0:
		o.SNRs = []float64{10}
	case !noisy && len(o.SNRs) > 0:
		return errors.New("an SNR needs noise to mix in: give a folder of noise too")
	}
	for _, snr := range o.SNRs {
		if inRange := snr >= -40 && snr <= 60; !inRange {
			return fmt.Errorf("an SNR of %g dB is outside -40 to 60", snr)
		}
	}
	o.SNRs = slices.Compact(slices.Sorted(slices.Values(o.SNRs)))
	slices.Reverse(o.SNRs)
	return nil
}
