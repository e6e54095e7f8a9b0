package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/metrics"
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
				dirs[i] = bench.FolderOf(dirs[i])
				if runs[i], err = bench.Rescore(dirs[i], targets); err != nil {
					return err
				}
			}
			if len(runs) > 1 {
				return summarize(runs, dirs, cmp.Or(out, filepath.Join(runsFolder, "summary")), asJSON)
			}
			if out != "" {
				if err := copyForReport(dirs[0], out); err != nil {
					return err
				}
			}
			out = cmp.Or(out, dirs[0])
			if err := report.WriteFolder(out, runs[0]); err != nil {
				return err
			}
			return printRun(runs[0], out, asJSON)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.Float64SliceVar(&targets, "target", nil, "false alarms per hour `FA` to report the miss rate at (repeatable; default: the run's own)")
	f.StringVar(&out, "out", "", "write into folder `DIR` (default: the run's own, or "+runsFolder+"/summary for several)")
	f.BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	return cmd
}

// copyForReport brings the clips that a report plays into another folder, which must not be another run's.
func copyForReport(run, out string) error {
	from, _ := os.Stat(run)
	if to, err := os.Stat(out); err == nil && os.SameFile(from, to) {
		return nil
	}
	if _, err := os.Stat(filepath.Join(out, "run.json")); err == nil {
		return fmt.Errorf("%s holds another run: choose another folder", out)
	}
	// Only what an earlier report --out wrote is replaced.
	if _, err := report.ReadFolder(out); err != nil {
		for _, name := range []string{report.ResultsFile, report.PageFile} {
			if _, err := os.Lstat(filepath.Join(out, name)); err == nil {
				return fmt.Errorf("%s holds a %s that is not a run's: choose another folder", out, name)
			}
		}
	}
	clips, _ := os.ReadDir(filepath.Join(run, "clips"))
	err := os.MkdirAll(filepath.Join(out, "clips"), 0o755)
	for _, clip := range clips {
		content, readErr := os.ReadFile(filepath.Join(run, "clips", clip.Name()))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(out, "clips", clip.Name()), content, 0o644))
	}
	return err
}

func summarize(runs []*metrics.Results, names []string, out string, asJSON bool) error {
	s, err := metrics.Summarize(runs, names)
	if err == nil {
		err = report.WriteSummary(out, s)
	}
	if err != nil {
		return err
	}
	defer fmt.Fprintln(os.Stderr, "Report:", filepath.Join(out, report.PageFile))
	if asJSON {
		return printJSON(s)
	}
	return report.SummaryTable(os.Stdout, s)
}
