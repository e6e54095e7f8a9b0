package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/doctor"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func doctorCommand() *cobra.Command {
	var path string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check engines, microphone, GPIO, disk, power, memory limit and configuration",
		Example: "  piwwbench doctor\n  piwwbench doctor --config piwwbench.yml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), path)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if err := printFindings(findings, asJSON); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Fail }) {
				return failed(errors.New(`something needs mending: see the checks marked "fail"`))
			}
			return nil
		},
	}
	configFlag(cmd, &path)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the table")
	return cmd
}

func printFindings(findings []doctor.Finding, asJSON bool) error {
	if asJSON {
		return printJSON(map[string]any{"checks": findings})
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, f := range findings {
		lead := f.Status + "\t" + f.Check
		for line := range strings.SplitSeq(f.Detail, "\n") {
			fmt.Fprintf(table, "%s\t%s\n", lead, plain.Text(line))
			lead = "\t"
		}
		if f.Mend != "" {
			fmt.Fprintf(table, "\t\tto mend: %s\n", f.Mend)
		}
	}
	return table.Flush()
}
