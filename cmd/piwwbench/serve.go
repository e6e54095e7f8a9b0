package main

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
)

func serveCommand() *cobra.Command {
	var path, stateDir, level string
	var web config.Web
	var check bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run as an appliance: listen, run scheduled jobs, and serve metrics",
		Long: `Run as an appliance: listen, run scheduled jobs, and serve metrics.

With no file it replays the embedded sample through the installed engines.
docs/serve.md describes the file.`,
		Example: `  piwwbench serve
  piwwbench serve --config piwwbench.yml --check
  piwwbench serve --config piwwbench.yml --web.listen-address :9874`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := config.Load(path)
			if err != nil {
				return err
			}
			c.StateDir = cmp.Or(stateDir, c.StateDir)
			c.Web.ListenAddress = cmp.Or(web.ListenAddress, c.Web.ListenAddress)
			c.Web.ConfigFile = cmp.Or(web.ConfigFile, c.Web.ConfigFile)
			if err := config.CheckAddress(c.Web.ListenAddress); err != nil {
				return err
			}
			var least slog.Level
			if least.UnmarshalText([]byte(level)) != nil {
				return fmt.Errorf("--log.level %s: use debug, info, warn or error", level)
			}
			if check {
				if err := appliance.Check(cmd.Context(), c); err != nil {
					return err
				}
				fmt.Fprintln(stdout, "The configuration is valid.")
				return nil
			}
			err = appliance.Serve(cmd.Context(), c, slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: least})))
			if cmd.Context().Err() != nil {
				return nil //nolint:nilerr // told to stop, perhaps while still starting
			}
			return err
		},
	}
	f := cmd.Flags()
	configFlag(cmd, &path)
	f.BoolVar(&check, "check", false, "validate the configuration against this machine, and exit")
	f.StringVar(&web.ListenAddress, "web.listen-address", "", "serve HTTP on `HOST:PORT` (default "+config.DefaultAddress+")")
	f.StringVar(&web.ConfigFile, "web.config.file", "", "exporter-toolkit's `FILE` for TLS and basic auth")
	stateDirFlag(cmd, &stateDir)
	f.StringVar(&level, "log.level", "info", "least `LEVEL` to log: debug, info, warn or error")
	return cmd
}

func configFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "config", "", "the appliance's YAML `FILE`")
}

func stateDirFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "state-dir", "", "the appliance's state folder `DIR` (default: as the configuration says)")
}
