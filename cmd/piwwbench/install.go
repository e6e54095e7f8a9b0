package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/internal/disk"
)

func installCommand() *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:   "install NAME…",
		Short: "Install engines from their makers' packages",
		Long: `Install engines from their makers' packages, under $PIWWBENCH_HOME.

Every download is checked against a pinned SHA-256. System packages that an
engine needs are not installed, but those that are missing are named. The name
onnxruntime installs what openwakeword:runtime=onnx runs on, and silero the voice
detector for openwakeword:vad=, which needs that too.`,
		Example: `  piwwbench engines install openwakeword microwakeword snowboy porcupine
  piwwbench engines install --arch arm64 --from downloads/ porcupine`,
		ValidArgs: append(engines.Names(), "onnxruntime", "silero"),
		RunE:      func(cmd *cobra.Command, names []string) error { return installEngines(cmd.Context(), names, opts) },
	}
	cmd.Flags().StringVar(&opts.From, "from", "", "take the downloads from folder `DIR`, and use no network")
	cmd.Flags().StringVar(&opts.Arch, "arch", "", "install for `ARCH`: amd64, arm64 or arm (default: this binary's)")
	return cmd
}

func installEngines(ctx context.Context, names []string, opts install.Options) (err error) {
	if len(names) == 0 {
		return fmt.Errorf("name what to install: any of %s", strings.Join(install.Names(), ", "))
	}
	if opts.Arch, err = install.Arch(opts.Arch); err != nil {
		return err
	}
	if _, err := os.Stat(opts.From); opts.From != "" && err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	opts.Home, opts.Log = disk.Home(), console.New(os.Stderr).Log()
	definitions := make([]engines.Definition, len(names))
	for i, name := range names {
		if licence := install.RuntimeLicence(name); licence != "" {
			definitions[i] = engines.Definition{Name: name, Licence: licence}
		} else if definitions[i], err = engines.Lookup(name); err != nil {
			return err
		}
	}
	var errs []error
	for _, d := range definitions {
		if err := installEngine(ctx, d, opts); err != nil {
			errs = append(errs, failure{fmt.Errorf("%s: %w", d.Name, err)})
		}
	}
	return errors.Join(errs...)
}

func installEngine(ctx context.Context, d engines.Definition, opts install.Options) (err error) {
	place := "with the system's packages or this binary"
	if slices.Contains(install.Names(), d.Name) {
		if place, err = install.Engine(ctx, d.Name, opts); err != nil {
			return err
		}
		place = "in " + place
	} else if opts.Arch != runtime.GOARCH {
		fmt.Fprintf(stdout, "%s has nothing to prepare for %s: it comes %s.\n", d.Name, opts.Arch, place)
		return nil
	}
	// Loading it shows whether a system library is missing.
	if opts.Arch == runtime.GOARCH && install.RuntimeLicence(d.Name) == "" {
		if s := stateOf(ctx, d); s.Reason != "" {
			return errors.New(s.Reason)
		}
	}
	fmt.Fprintf(stdout, "%s is installed %s. Licence: %s.\n", d.Name, place, d.Licence)
	return nil
}
