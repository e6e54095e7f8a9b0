package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// runsFolder holds the runs that were given no folder.
const runsFolder = "piwwbench-runs"

func benchCommand() *cobra.Command {
	var b options.Bench
	var out, export string
	var legacy legacyFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure how often each engine misses the keyword at a given false-alarm rate",
		Long: `Measure how often each engine misses the keyword at a given false-alarm rate.

With no datasets it runs on a small embedded sample of synthetic speech.
Running again with the same --out resumes, and computes only what is new.`,
		Example: `  piwwbench bench --max-settings 3
  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --noise noise/ --out run/
  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --engine snowboy:setting=0.4/0.5/0.6`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := legacy.apply(&b, &out); err != nil {
				return err
			}
			return runBench(cmd.Context(), b, out, export, asJSON)
		},
	}
	f := cmd.Flags()
	corpusFlags(f, &b)
	section(f, "Audio")

	enginesFlag(cmd, &b.Engines)
	f.Float64SliceVar(&b.Targets, "target", nil, "false alarms per hour `FA` to report the miss rate at (repeatable; default: 0.1, 0.5 and 1)")
	f.StringVar(&b.Sweep, "sweep", string(bench.SweepFull), "`KIND` of sweep: full, or targeted for the same miss rates at the targets in less time")
	f.IntVar(&b.MaxSettings, "max-settings", 0, "thin each default sweep to `N` settings, for a quick look")
	f.BoolVar(&b.NoRefine, "no-refine", false, "add no settings between the two that straddle each target")
	f.BoolVar(&b.NoProfile, "no-profile", false, "do not end with a short measurement of each engine's cost")
	f.StringSliceVar(&b.Listeners, "listener", nil, "also run each engine behind this `KIND` of listener: dinkum, simple or classic (repeatable)")
	mycroftConfFlag(cmd, &b.MycroftConf)
	f.IntVar(&b.Jobs, "jobs", 0, "run `N` engines at once (default: one for each core, if memory allows)")
	f.StringVar(&b.Shard, "shard", "", "compute only part `I/N` of the benchmark, counted from 1, for merge to join")
	timeoutFlag(cmd, &b.EngineTimeout)
	section(f, "Engines and settings")

	f.StringVar(&out, "out", "", "the run's folder `DIR` (default: a new one under "+runsFolder+"/)")
	f.IntVar(&b.Playable, "playable", 40, "let the report play up to `N` missed clips and false alarms; 0 keeps recordings out of it")
	f.StringVar(&export, "export", "", "write every missed clip and false alarm as WAV into folder `DIR`")
	f.BoolVar(&asJSON, "json", false, "print results.json in place of the table")
	section(f, "Results")

	f.BoolVar(&b.Acoustic, "acoustic", false, "play the corpus through a speaker, and score what the microphone hears")
	f.StringVar(&b.Speaker, "speaker", "", "the speaker's ID, or part of its `NAME` (default: the system's)")
	microphoneFlags(cmd, &b.Microphone)
	section(f, "Through a real room")

	legacy.add(f)
	section(f, "As in Picovoice's benchmark.py")
	return cmd
}

func corpusFlags(f *pflag.FlagSet, b *options.Bench) {
	f.StringVar(&b.Keyword, "keyword", "", "the wake `WORD` that is spoken in the positives")
	f.StringArrayVar(&b.Positives, "positives", nil, "dataset `PATH` of recordings of the word, one utterance in each (repeatable)")
	f.StringArrayVar(&b.Background, "background", nil, "dataset `PATH` of audio without the word (repeatable)")
	f.StringArrayVar(&b.Noise, "noise", nil, "dataset `PATH` of noise, which adds noisy conditions (repeatable)")
	f.Float64SliceVar(&b.SNRs, "snr", nil, "signal-to-noise ratio in `DB` of a noisy condition, from -40 to 60 (repeatable; default: 10)")
	f.StringArrayVar(&b.Negatives, "negatives", nil, "dataset `PATH` of near misses, one utterance in each, which should wake nothing (repeatable)")
	fileChannelFlag(f, &b.FileChannel)
	selectionFlags(f, &b.Selection)
	b.MaxUnusable = new(options.DefaultMaxUnusable)
	f.Var(b.MaxUnusable, "max-unusable", "stop when more than this `PERCENT` of a dataset's files cannot be read; 100 always goes on")
	f.Uint64Var(&b.Seed, "seed", 0, "seed `N` for the order of clips, the stretches of noise and --hours (default 0)")
	f.DurationVar(&b.Tail, "tail", corpus.DefaultTail, "`DURATION` of silence after each keyword in which a detection still counts, at most 30s")
}

func runBench(ctx context.Context, b options.Bench, out, export string, asJSON bool) error {
	opts, err := b.Options()
	if err != nil {
		return err
	}
	if opts.Out, opts.Export = out, export; out == "" {
		opts.Out = filepath.Join(runsFolder, time.Now().Format("2006-01-02-150405"))
	}
	screen := console.New(os.Stderr)
	opts.Log = screen.Log()
	opts.Progress = func(p bench.Progress) { screen.Progress(p.Share(), p.Left) }
	results, err := bench.Run(ctx, opts)
	screen.Clear()
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(stderr, "To resume, run the same command with --out %s\n", shellWord(opts.Out))
	}
	if errors.Is(err, corpus.ErrDamaged) {
		return fmt.Errorf("%w\n\"piwwbench data inspect\" lists them all. To go on without them, add --max-unusable 100", err)
	}
	if err != nil {
		return err
	}
	if err := printRun(results, opts.Out, asJSON); err != nil {
		return err
	}
	return failed(results.Failure())
}

func printRun(results *metrics.Results, dir string, asJSON bool) error {
	write := report.Table
	if asJSON {
		write = report.JSON
	}
	if err := write(stdout, results); err != nil {
		return err
	}
	if s := results.Shard; s != nil {
		fmt.Fprintf(stderr, "Shard %d of %d is in %s. For figures, join all %d: piwwbench merge --out DIR SHARD…\n", s.Index, s.Count, plain.Text(dir), s.Count)
	} else {
		fmt.Fprintln(stderr, "Report:", plain.Text(filepath.Join(dir, report.PageFile)))
	}
	return nil
}
