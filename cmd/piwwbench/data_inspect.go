package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/internal/inspect"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func inspectCommand() *cobra.Command {
	opts := dataset.Options{Votes: &dataset.Votes{}}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect PATH…",
		Short: "Say what a dataset is taken for, and what is wrong with it",
		Long: `Say what a folder, table or recording is taken for, how much of it a run would use, and
what is left out and why. Every clip is decoded, to find those that are unreadable,
silent, clipped or duplicates.

The exit status is 2 when a PATH has no usable clip.`,
		Example: `  piwwbench data inspect --keyword alexa --hours 125 cv-corpus-17.0-2024-03-15/en
  piwwbench data inspect --as positives --keyword "smart mirror" recordings/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			opts.Keyword = engines.NormalKeyword(opts.Keyword)
			screen := console.New(os.Stderr)
			reports, err := inspect.Run(cmd.Context(), paths, opts, screen.Steady())
			screen.Clear()
			if err != nil {
				return err
			}
			return printInspection(reports, asJSON)
		},
	}
	f := cmd.Flags()
	f.StringVar((*string)(&opts.Role), "as", string(dataset.Background), "the dataset's `ROLE`: positives, background, noise or negatives")
	f.StringVar(&opts.Keyword, "keyword", "", "the wake `WORD`")
	f.StringArrayVar(&opts.ExcludeWords, "exclude-word", nil, "leave out background whose transcript holds this `WORD`, as for the keyword (repeatable)")
	f.IntVar(&opts.Votes.MinUp, "min-up-votes", 2, "use Common Voice clips with at least `N` up-votes")
	f.IntVar(&opts.Votes.MaxDown, "max-down-votes", 0, "use Common Voice clips with at most `N` down-votes")
	f.Float64Var(&opts.Hours, "hours", 0, "use a seeded subset of about `H` hours of each PATH (default: all)")
	f.Uint64Var(&opts.Seed, "seed", 0, "seed `N` of the subset, as for bench")
	f.BoolVar(&asJSON, "json", false, "print JSON, which names every faulty clip")
	return cmd
}

func printInspection(reports []inspect.Report, asJSON bool) (err error) {
	if asJSON {
		err = printJSON(map[string]any{"datasets": reports})
	} else {
		err = inspect.Table(os.Stdout, reports)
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
