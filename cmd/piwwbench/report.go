package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func reportCommand() *cobra.Command {
	var targets []float64
	var out string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "report RUN…",
		Short: "Score and draw a finished run again, or average several across keywords",
		Long: `Score and draw a finished run again, or average several across keywords.

No engine runs, and no dataset is needed. One run's report is written into its
folder. That of several goes into the folder that --out names.`,
		Example: "  piwwbench report --target 2 run/\n  piwwbench report --out all/ alexa-run/ jarvis-run/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, dirs []string) error {
			runs := make([]*metrics.Results, len(dirs))
			for i := range dirs {
				var err error
				dirs[i] = store.FolderOf(dirs[i])
				if runs[i], err = bench.Rescore(dirs[i], targets); err != nil {
					return err
				}
			}
			if len(runs) > 1 {
				return summarize(runs, dirs, cmp.Or(out, filepath.Join(options.RunsFolder, "summary")), asJSON)
			}
			out = cmp.Or(out, dirs[0])
			if err := report.Redraw(dirs[0], out, runs[0]); err != nil {
				return err
			}
			return printRun(runs[0], out, asJSON)
		},
	}
	f := cmd.Flags()
	f.Float64SliceVar(&targets, "target", nil, "false alarms per hour `FA` to report the miss rate at (repeatable; default: the run's own)")
	f.StringVar(&out, "out", "", "write into folder `DIR` (default: the run's own, or "+options.RunsFolder+"/summary for several)")
	f.BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	return cmd
}

func summarize(runs []*metrics.Results, names []string, out string, asJSON bool) error {
	s, err := metrics.Summarize(runs, names)
	if err != nil {
		return err
	}
	if err := report.WriteSummary(out, s); err != nil {
		return err
	}
	defer fmt.Fprintln(stderr, "Report:", filepath.Join(out, store.PageFile))
	return printResult(s, asJSON, report.SummaryTable)
}
