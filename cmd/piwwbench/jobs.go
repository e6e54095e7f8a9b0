package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/internal/app/config"
	"github.com/piwwbench/piwwbench/internal/app/jobs"
	"github.com/piwwbench/piwwbench/internal/report"
)

type jobsFlags struct {
	path, stateDir string
	wait, json     bool
}

func jobsCommand() *cobra.Command {
	var j jobsFlags
	list := &cobra.Command{
		Use:     "jobs",
		Short:   "List the jobs of the appliance on this machine, or start one",
		Example: "  piwwbench jobs --config piwwbench.yml\n  piwwbench jobs start nightly --config piwwbench.yml --wait",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return j.list(cmd) },
	}
	list.Flags().BoolVar(&j.json, "json", false, "print JSON in place of the table")
	start := &cobra.Command{
		Use:   "start NAME",
		Short: "Queue a job now",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return j.start(cmd, args[0]) },
	}
	start.Flags().BoolVar(&j.wait, "wait", false, "wait for the job, and exit with 1 if it fails")
	for _, cmd := range []*cobra.Command{list, start} {
		configFlag(cmd, &j.path)
		stateDirFlag(cmd, &j.stateDir)
	}
	list.AddCommand(start)
	return list
}

func (j *jobsFlags) client() (jobs.Client, error) {
	c, err := config.Load(j.path)
	if err != nil {
		return jobs.Client{}, err
	}
	return jobs.Client{StateDir: cmp.Or(j.stateDir, c.StateDir)}, nil
}

func (j *jobsFlags) list(cmd *cobra.Command) error {
	client, err := j.client()
	if err != nil {
		return err
	}
	states, err := client.List(cmd.Context())
	if err != nil {
		return err
	}
	if j.json {
		return printJSON(map[string]any{"jobs": states})
	}
	return report.JobTable(os.Stdout, states)
}

func (j *jobsFlags) start(cmd *cobra.Command, name string) error {
	client, err := j.client()
	if err != nil {
		return err
	}
	state, err := client.Start(cmd.Context(), name, j.wait)
	switch {
	case err != nil:
		return err
	case !j.wait:
		fmt.Println(name, "is queued.")
	case state.Error != "":
		return failed(errors.New(name + ": " + state.Error))
	default:
		fmt.Printf("%s finished: %s\n", name, filepath.Join(client.StateDir, "runs", name, state.Run, report.PageFile))
	}
	return nil
}
