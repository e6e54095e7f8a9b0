package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/harness/bench"
)

func mergeCommand() *cobra.Command {
	var out string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "merge --out DIR SHARD…",
		Short: "Join the shards of a benchmark into one run",
		Long: `Join the shards of a benchmark into one run, with the counts of a single machine.

Every shard must be there once, and all must be of the same corpus and engines.
Cost is taken from one shard, and is never averaged over boards.`,
		Example: `  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --shard 1/2 --out one/
  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --shard 2/2 --out two/
  piwwbench merge --out run/ one/ two/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, shards []string) error {
			if out == "" {
				return errors.New("--out is needed: the folder for the merged run")
			}
			results, err := bench.Merge(cmd.Context(), out, shards)
			if err == nil {
				err = printRun(results, out, asJSON)
			}
			if err != nil {
				return err
			}
			return failed(results.Failure())
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the merged run's folder `DIR`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print results.json in place of the table")
	return cmd
}
