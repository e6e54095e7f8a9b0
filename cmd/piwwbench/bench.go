package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/internal/job"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func benchCommand() *cobra.Command {
	var b job.Bench
	var out string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure how often each engine misses the keyword at a given false-alarm rate",
		Long: `Measure how often each engine misses the keyword at a given false-alarm rate.

With no datasets it runs on a small embedded sample of synthetic speech.
Running again with the same --out resumes, and computes only what is new.`,
		Example: `  piwwbench bench
  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --noise noise/ --out run/
  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --engine snowboy:setting=0.4/0.5/0.6`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if b.Tail <= 0 {
				return errors.New("--tail must be longer than 0")
			}
			if err := atLeastOne(cmd, "jobs", "channel"); err != nil {
				return err
			}
			return runBench(cmd.Context(), b, out, asJSON)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&b.Keyword, "keyword", "", "the wake word")
	f.StringArrayVar(&b.Positives, "positives", nil, "folder `DIR` of recordings of the keyword, one utterance in each (repeatable)")
	f.StringArrayVar(&b.Background, "background", nil, "folder `DIR` of audio without the keyword (repeatable)")
	f.StringArrayVar(&b.Noise, "noise", nil, "folder `DIR` of noise, which adds noisy conditions (repeatable)")
	f.Float64SliceVar(&b.SNRs, "snr", nil, "signal-to-noise ratio in `DB` of a noisy condition (repeatable; default 10)")
	enginesFlag(cmd, &b.Engines)
	f.IntVar(&b.MaxSettings, "max-settings", 0, "thin each default sweep to `N` settings, for a quick look")
	f.Float64SliceVar(&b.Targets, "target", nil, "false alarms per hour `FA` to report the miss rate at (repeatable; default 0.1, 0.5 and 1)")
	f.StringVar(&out, "out", "", "the run's folder `DIR` (default: a new one under piwwbench-runs/)")
	f.IntVar(&b.Jobs, "jobs", 0, "run `N` engines at once (default: one for each core)")
	f.Uint64Var(&b.Seed, "seed", 0, "seed `N` for the order of clips and the stretches of noise")
	f.DurationVar(&b.Tail, "tail", corpus.DefaultTail, "silence after each keyword in which a detection still counts")
	f.StringSliceVar(&b.Listeners, "listener", nil, "also run each engine behind this `KIND` of listener: dinkum, simple or classic (repeatable)")
	mycroftConfFlag(cmd, &b.MycroftConf)
	f.BoolVar(&b.NoProfile, "no-profile", false, "do not end with a short measurement of each engine's cost")
	f.BoolVar(&b.Acoustic, "acoustic", false, "play the corpus through a speaker, and score what the microphone hears")
	f.StringVar(&b.Speaker, "speaker", "", "the speaker's ID, or part of its `NAME` (default: the system's)")
	microphoneFlags(cmd, &b.Microphone)
	timeoutFlag(cmd, &b.EngineTimeout)
	f.BoolVar(&asJSON, "json", false, "print results.json in place of the table")
	return cmd
}

func runBench(ctx context.Context, b job.Bench, out string, asJSON bool) error {
	opts, err := b.Options()
	if err != nil {
		return err
	}
	if opts.Out = out; out == "" {
		opts.Out = filepath.Join("piwwbench-runs", time.Now().Format("2006-01-02-150405"))
	}
	screen := console.New(os.Stderr)
	opts.Log = screen.Log()
	opts.Progress = func(p bench.Progress) { screen.Progress(p.Share(), p.Left) }
	results, err := bench.Run(ctx, opts)
	screen.Clear()
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(os.Stderr, "To resume, run the same command with --out %s\n", opts.Out)
	}
	if err != nil {
		return err
	}
	write := report.Table
	if asJSON {
		write = report.JSON
	}
	if err := write(os.Stdout, results); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Report:", filepath.Join(opts.Out, report.PageFile))
	return failed(results.Failure())
}
