package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/score"
)

func compareCommand() *cobra.Command {
	var compare options.Compare
	var junit junitFile
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say whether a run is worse than an earlier one on the same corpus",
		Long: `Say whether a run is worse than an earlier one on the same corpus.

Curves are paired by label and condition, each at its setting for the target.
The exit status is 1 when misses, false alarms or accepted near misses have grown
by more than chance explains, when NEW has lost the target, when cost has grown
beyond the margin, or when NEW lacks a curve or near misses that OLD has.`,
		Example: `  piwwbench compare last-week/ tonight/
  piwwbench compare --target 0.5 --junit compare.xml last-week/ tonight/
  piwwbench compare --engine v1=v2 --condition clean last-week/ tonight/`,
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, runs []string) error {
			if err := junit.clear(); err != nil {
				return err
			}
			c, err := score.Compare(runs[0], runs[1], compare.Options())
			if err != nil {
				return err
			}
			if err := printResult(c, asJSON, report.ComparisonTable); err != nil {
				return err
			}
			if err := junit.write(func(w io.Writer) error { return report.ComparisonJUnit(w, c) }); err != nil {
				return err
			}
			return failed(c.Failure())
		},
	}
	options.Bind(cmd, compare.Declare()...)
	junitFlag(cmd, &junit)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	return cmd
}
