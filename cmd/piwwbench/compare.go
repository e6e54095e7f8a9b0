package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/job"
	"github.com/piwwbench/piwwbench/internal/report"
)

func compareCommand() *cobra.Command {
	var opts bench.CompareOptions
	margin := job.Percent(bench.DefaultCostMargin)
	var junit junitFile
	var noCost, asJSON bool
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say whether a run is worse than an earlier one on the same corpus",
		Long: `Say whether a run is worse than an earlier one on the same corpus.

Curves are paired by label and condition, each at its setting for the target.
The exit status is 1 when misses or false alarms have grown by more than chance
explains, when cost has grown beyond the margin, or when an engine has failed.`,
		Example: "  piwwbench compare last-week/ tonight/\n  piwwbench compare --target 0.5 --junit compare.xml last-week/ tonight/",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, runs []string) error {
			opts.CostMargin = float64(margin)
			if margin == 0 || opts.Target == 0 && cmd.Flags().Changed("target") {
				return errors.New("--target and --cost-margin must be more than 0; --no-cost leaves cost out")
			}
			if noCost {
				opts.CostMargin = -1
			}
			if err := junit.clear(); err != nil {
				return err
			}
			c, err := bench.Compare(runs[0], runs[1], opts)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(c)
			} else {
				err = report.ComparisonTable(os.Stdout, c)
			}
			if err == nil {
				err = junit.write(func(w io.Writer) error { return report.ComparisonJUnit(w, c) })
			}
			if err != nil {
				return err
			}
			return failed(c.Failure())
		},
	}
	f := cmd.Flags()
	f.Float64Var(&opts.Target, "target", 0, "false alarms per hour `FA` that choose each setting (default: what OLD is ranked at)")
	f.Var(&margin, "cost-margin", "`PERCENT` by which CPU time and memory may grow")
	f.BoolVar(&noCost, "no-cost", false, "compare accuracy alone")
	junitFlag(cmd, &junit)
	f.BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	return cmd
}
