package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/inspect"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func inspectCommand() *cobra.Command {
	var selection options.Selection
	var role, keyword string
	var seed uint64
	var channel int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect PATH…",
		Short: "Say what a dataset is taken for, and what is wrong with it",
		Long: `Say what a folder, table or recording is taken for, how much of it a run would use, and
what is left out and why. Every clip is decoded, to find those that are unreadable,
silent, clipped, cut or duplicates.

The exit status is 2 when a PATH has no usable clip.`,
		Example: `  piwwbench data inspect --keyword alexa --hours 125 cv-corpus-17.0-2024-03-15/en
  piwwbench data inspect --as positives --keyword "smart mirror" recordings/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if selection.Hours != 0 && dataset.Role(role) != dataset.Background {
				return errors.New("--hours is for background, and a run takes all of any other dataset: leave it out")
			}
			screen := console.New(os.Stderr)
			reports, err := inspect.Run(cmd.Context(), paths, selection.For(dataset.Role(role), keyword, seed), channel, screen.Steady())
			screen.Clear()
			if err != nil {
				return err
			}
			return printInspection(reports, asJSON)
		},
	}
	f := cmd.Flags()
	f.StringVar(&role, "as", string(dataset.Background), "the dataset's `ROLE`: positives, background, noise or negatives")
	f.StringVar(&keyword, "keyword", "", "the wake `WORD`")
	options.Bind(cmd, append(selection.Declare(), options.FileChannel(&channel))...)
	f.Uint64Var(&seed, "seed", 0, "seed `N` of the subset, as for bench")
	f.BoolVar(&asJSON, "json", false, "print JSON, which names every faulty clip")
	return cmd
}

func printInspection(reports []inspect.Report, asJSON bool) (err error) {
	if asJSON {
		err = printJSON(map[string]any{"datasets": reports})
	} else {
		err = inspect.Table(stdout, reports)
	}
	var empty []string
	for _, r := range reports {
		if r.Clips == 0 {
			empty = append(empty, plain.Text(r.Path))
		}
	}
	if err == nil && empty != nil {
		err = fmt.Errorf("nothing in %s is usable as %s: check the path, --as and --keyword", strings.Join(empty, ", "), reports[0].Role)
	}
	return err
}
