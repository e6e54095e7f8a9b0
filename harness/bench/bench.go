// Package bench measures how often engines miss a wake word at a given rate of false alarms.
//
// [Run] plans the corpus, and has workers run every engine at every setting over
// every segment. Package metrics/store keeps their firings in the run's folder, and
// package metrics/score makes the figures from those alone. So a run that is
// interrupted, extended or spread over more cores gives the same counts. The
// program must call worker.Main.
//
// Inside the package, an entrant is an engine with its settings, by itself or
// behind a listener. A chain is an entrant with the search that
// chooses its settings. A task is a pass that the journal lacks.
package bench

import (
	"context"
	"errors"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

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
	r = &run{opts: o, lost: map[int]error{}}
	installed, err := installedVersions(ctx, o)
	if err != nil {
		return nil, choice, err
	}
	given := effect.Inputs{Noise: len(o.Corpus.Noise) > 0, Rooms: len(o.Corpus.Rooms) > 0, Speech: len(o.Corpus.Talkers) > 0}
	if r.conditions, r.notes, err = effect.Choose(o.SNRs, o.Conditions, given); err != nil {
		return nil, choice, err
	}
	if r.plan, err = corpus.NewContext(ctx, o.Corpus); err != nil {
		return nil, choice, err
	}
	if err = r.plan.Check(); err != nil {
		return nil, choice, err
	}
	if r.damage, err = r.plan.Damage(*o.MaxUnusable); err != nil {
		return nil, choice, err
	}
	if choice, err = worker.ChooseWithModels(ctx, o.Engines, o.Models, o.Keyword, o.Worker); err != nil {
		return nil, choice, err
	}
	r.notes = append(r.notes, o.Warnings...)
	for _, e := range choice.Ready {
		if o.NoSweep && len(e.Spec.Settings) == 0 {
			e.Spec.Settings = []float64{e.Info.DefaultSetting}
		}
		alone := newEntrant(e, o)
		r.entrants = append(r.entrants, alone)
		for _, kind := range o.Listeners {
			r.entrants = append(r.entrants, alone.inListener(kind, installed[kind], *o.ListenerConfig))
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
	if err := r.checkOut(); err != nil {
		return nil, store.NotARun(err)
	}
	if err = r.open(ctx); err != nil {
		return nil, err
	}
	defer r.store.Close()
	for _, warning := range opts.Warnings {
		r.opts.Log.Warn(warning)
	}
	choice.LogBriefly(r.opts.Log)
	stopListeners, err := r.startListeners(ctx)
	if err != nil {
		return nil, err
	}
	defer stopListeners()
	if err := r.compute(ctx); err != nil {
		return nil, err
	}
	if err := r.finishTakes(); err != nil {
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
		return results, store.WriteJSON(r.opts.Out, store.ResultsFile, results)
	}
	if err := r.keepClips(ctx, results); err != nil {
		return nil, err
	}
	if err = report.WriteFolder(r.opts.Out, results); err == nil && r.opts.Export != "" {
		err = r.export(ctx, results)
	}
	return results, err
}
