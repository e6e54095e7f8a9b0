package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func profileCommand() *cobra.Command {
	var p options.Profile
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "profile [PATH…]",
		Short: "Measure what each engine costs in CPU, time per frame and memory",
		Long: `Measure what each engine costs in CPU, time per frame and memory.

Engines run one at a time on the start of the given files or folders, or on the
embedded sample's speech. Cost depends on the audio, so use your own to decide.`,
		Example: `  piwwbench profile --keyword alexa
  piwwbench profile --keyword alexa --engine snowboy --paced --runs 3 speech/`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			screen := console.New(os.Stderr)
			p.Audio = paths
			opts, err := p.Options(screen.Log())
			if err != nil {
				return err
			}
			opts.Progress = screen.Steady()
			result, err := profile.Run(cmd.Context(), opts)
			screen.Clear()
			if err != nil {
				return err
			}
			if err := printResult(result, asJSON, report.CostTable); err != nil {
				return err
			}
			return failed(result.Failure())
		},
	}
	options.Bind(cmd, p.Declare()...)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	return cmd
}
