package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

type checkFlags struct {
	options.Check
	junit                 junitFile
	record, json, verbose bool
}

func checkCommand() *cobra.Command {
	var c checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH…]",
		Short: "Test that recordings give the right sequence of bus messages",
		Long: `Test that recordings give the right sequence of bus messages.

Each PATH is a YAML scenario or a folder of them; with none, the starter suite runs.
--keyword and --engine serve the scenarios that name none.
Scenarios run on ports of the OpenVoiceOS listeners. --python runs the installed
ones, offline. --bus tests a running one, whose skills will act on what is said.

To start a scenario, write its audio, and have --record add what it expects:
  audio: [{silence: 2.5s}, {file: kitchen.wav}, {silence: 3s}]`,
		Example: `  piwwbench check
  piwwbench check --record kitchen.yaml
  piwwbench check --junit results.xml scenarios/
  piwwbench check --python ~/.venvs/ovos/bin/python --diff port
  piwwbench check --bus ` + bus.DefaultURL + ` --speaker usb --wake-audio hey-mycroft.wav`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			c.Scenarios = paths
			return c.run(cmd.Context())
		},
	}
	options.Bind(cmd, c.Declare()...)
	f := cmd.Flags()
	f.BoolVar(&c.record, "record", false, "write each scenario's expectations from this run")
	junitFlag(cmd, &c.junit)
	f.BoolVar(&c.json, "json", false, "print JSON, with every captured message")
	f.BoolVarP(&c.verbose, "verbose", "v", false, "show the messages of scenarios that pass, too")
	return cmd
}

func (c *checkFlags) run(ctx context.Context) error {
	if c.record && len(c.Scenarios) == 0 {
		return errors.New("--record needs scenario files to write to: give their paths")
	}
	if err := c.junit.clear(); err != nil {
		return err
	}
	scenarios, opts, err := c.Options()
	if err != nil {
		return err
	}
	opts.Observe = c.record
	opts.Log = console.New(os.Stderr).Log()
	if !c.json {
		opts.OnResult = func(r metrics.ScenarioResult) { _ = report.Scenario(stdout, r, c.verbose || c.record) }
	}
	check, err := scenario.Run(ctx, scenarios, opts)
	if err != nil {
		return err
	}
	if err := c.write(check); err != nil || !c.record {
		return errors.Join(err, failed(check.Failure()))
	}
	return failed(recordScenarios(scenarios, check))
}

func recordScenarios(scenarios []*scenario.Scenario, check *metrics.Check) error {
	var errs []error
	for _, s := range scenarios {
		ran := slices.ContainsFunc(check.Scenarios, func(r metrics.ScenarioResult) bool { return r.File == s.File && r.Outcome != metrics.NotRun })
		if !ran {
			continue
		}
		if err := scenario.Record(s, check); err != nil {
			errs = append(errs, err)
		} else {
			fmt.Fprintf(stderr, "Recorded %s. Read it before you trust it.\n", s.File)
		}
	}
	return errors.Join(errs...)
}

func (c *checkFlags) write(check *metrics.Check) error {
	if err := c.junit.write(func(w io.Writer) error { return report.JUnit(w, check) }); err != nil {
		return err
	}
	if c.json {
		return printJSON(check)
	}
	if !c.record {
		fmt.Fprintln(stdout, report.CheckSummary(check))
	}
	return nil
}
