package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/scheduler"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

type jobsFlags struct {
	path, stateDir string
	wait, json     bool
}

func jobsCommand() *cobra.Command {
	var j jobsFlags
	list := &cobra.Command{
		Use:   "jobs",
		Short: "List the jobs of the appliance on this machine, or start one",
		Long: `List the jobs of the appliance on this machine, or start one.

Without --config or --state-dir it asks your own "piwwbench serve", or else the
installed service, which needs sudo or the group piwwbench.`,
		Example: "  piwwbench jobs\n  piwwbench jobs --config piwwbench.yml --json\n  piwwbench jobs start nightly --config piwwbench.yml --wait",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return j.list(cmd) },
	}
	list.Flags().BoolVar(&j.json, "json", false, "print JSON in place of the table")
	start := &cobra.Command{
		Use:     "start NAME",
		Short:   "Queue a job now",
		Example: "  piwwbench jobs start cost\n  piwwbench jobs start nightly --config piwwbench.yml --wait",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return j.start(cmd, args[0]) },
	}
	start.Flags().BoolVar(&j.wait, "wait", false, "wait for the job, and exit with 1 if it fails")
	for _, cmd := range []*cobra.Command{list, start} {
		configFlag(cmd, &j.path)
		stateDirFlag(cmd, &j.stateDir)
	}
	list.AddCommand(start)
	return list
}

// client finds the appliance that the flags name. With none, that is this user's if it runs, and else the package's service.
func (j *jobsFlags) client(ctx context.Context) (scheduler.Client, error) {
	c, err := config.Load(j.path)
	if err != nil {
		return scheduler.Client{}, err
	}
	client := scheduler.Client{StateDir: cmp.Or(j.stateDir, c.StateDir)}
	if j.path != "" || j.stateDir != "" {
		return client, nil
	}
	if _, err := client.List(ctx); !errors.Is(err, scheduler.ErrNotRunning) {
		return client, nil
	}
	c, err = config.Load(config.Installed)
	if errors.Is(err, fs.ErrNotExist) {
		return client, nil
	}
	if err != nil {
		return scheduler.Client{}, err
	}
	return scheduler.Client{StateDir: c.StateDir}, nil
}

func (j *jobsFlags) list(cmd *cobra.Command) error {
	client, err := j.client(cmd.Context())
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
	return report.JobTable(stdout, states)
}

func (j *jobsFlags) start(cmd *cobra.Command, name string) error {
	client, err := j.client(cmd.Context())
	if err != nil {
		return err
	}
	state, err := client.Start(cmd.Context(), name, j.wait)
	switch {
	case err != nil:
		return err
	case !j.wait:
		fmt.Fprintln(stdout, name, "is queued.")
	case state.Error != "":
		return failed(errors.New(name + ": " + state.Error))
	default:
		fmt.Fprintf(stdout, "%s finished: %s\n", name, filepath.Join(client.StateDir, "runs", name, state.Run, store.PageFile))
	}
	return nil
}
