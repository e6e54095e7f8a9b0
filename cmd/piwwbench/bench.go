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
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func benchCommand() *cobra.Command {
	// The appliance serves its reports to others, so this default is for the flag and not for the key.
	b := options.Bench{Playable: bench.DefaultOptions().Playable}
	var picovoice picovoiceFlags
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
			if err := picovoice.apply(&b); err != nil {
				return err
			}
			return runBench(cmd.Context(), b, asJSON)
		},
	}
	options.Bind(cmd, b.Declare()...)
	options.Bind(cmd, options.Option{Value: &asJSON, Flag: "json", Heading: "Results", Help: "print results.json in place of the table"})
	options.Bind(cmd, picovoice.declare()...)
	return cmd
}

func runBench(ctx context.Context, b options.Bench, asJSON bool) error {
	opts, err := b.Options()
	if err != nil {
		return err
	}
	if opts.Out == "" {
		opts.Out = filepath.Join(options.RunsFolder, time.Now().Format("2006-01-02-150405"))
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
	if err := printResult(results, asJSON, report.Table); err != nil {
		return err
	}
	if s := results.Shard; s != nil {
		fmt.Fprintf(stderr, "Shard %d of %d is in %s. For figures, join all %d: piwwbench merge --out DIR SHARD…\n", s.Index, s.Count, plain.Text(dir), s.Count)
	} else {
		fmt.Fprintln(stderr, "Report:", plain.Text(filepath.Join(dir, store.PageFile)))
	}
	return nil
}
