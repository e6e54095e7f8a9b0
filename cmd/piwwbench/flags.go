package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

const specHelp = `NAME[:key=value,…], such as snowboy:setting=0.4/0.5; "piwwbench engines NAME" lists the keys`

func timeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "engine-timeout", worker.DefaultTimeout, "give up on an engine that takes this `DURATION` to load, or over one second of audio")
}

func enginesFlag(cmd *cobra.Command, specs *[]string) {
	cmd.Flags().StringArrayVar(specs, "engine", nil, "engine `SPEC` (repeatable; default: all with a model for the keyword): "+specHelp)
}

func selectionFlags(f *pflag.FlagSet, s *options.Selection) {
	f.Float64Var(&s.Hours, "hours", 0, "take a seeded subset of about `H` hours from each background dataset (default: all)")
	f.StringArrayVar(&s.ExcludeWords, "exclude-word", nil, "leave out background whose transcript holds this `WORD`, as for the keyword (repeatable)")
	s.MinUpVotes = f.Int("min-up-votes", 2, "use Common Voice clips with at least `N` up-votes")
	f.IntVar(&s.MaxDownVotes, "max-down-votes", 0, "use Common Voice clips with at most `N` down-votes (default 0)")
}

func fileChannelFlag(f *pflag.FlagSet, channel *int) {
	f.IntVar(channel, "file-channel", 0, "read channel `N` of files that have several, counted from 1 (default: the mean of two, or the first of more)")
}

func microphoneFlags(cmd *cobra.Command, d *options.Device) {
	f := cmd.Flags()
	f.StringVar(&d.Device, "device", "", "the microphone's ID, or part of its `NAME` (default: the system's); see listen --devices")
	f.IntVar(&d.Channel, "channel", 0, "take channel `N` of the microphone, counted from 1 (default 1)")
	f.IntVar(&d.Rate, "rate", 0, "open the microphone at `HZ` (default: its own rate)")
	f.StringVar(&d.Backend, "backend", "", "sound `SYSTEM`: pulse or alsa (default: the first that has the device)")
}

func mycroftConfFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "mycroft-conf", "", "take the listener's timers and modes from a device's mycroft.conf `FILE`")
}

func configFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "config", "", "the appliance's YAML `FILE`")
}

func stateDirFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "state-dir", "", "the appliance's state folder `DIR` (default: as the configuration says)")
}

// A pathValue takes "~" for the home folder, which a shell leaves as it is in --out=~/run.
type pathValue struct{ pflag.Value }

func (p pathValue) Set(text string) error { return p.Value.Set(disk.ExpandHome(text)) }

// checkFlagsAsKeys makes every flag read and refuse values as its key in a configuration file does.
func checkFlagsAsKeys(root *cobra.Command) {
	for _, cmd := range descendants(root) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if kind := f.Value.Type(); kind == "int" || kind == "uint64" {
				f.Value = decimal{f.Value}
			}
			if name, _ := pflag.UnquoteUsage(f); name == "PATH" || name == "DIR" || name == "FILE" {
				f.Value = pathValue{f.Value}
			}
		})
	}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		var errs []error
		cmd.Flags().Visit(func(f *pflag.Flag) {
			value := f.Value
			if d, ok := value.(decimal); ok {
				value = d.Value
			}
			if err := options.CheckGiven(strings.ReplaceAll(f.Name, "-", "_"), value); err != nil {
				errs = append(errs, fmt.Errorf("--%s %w", f.Name, err))
			}
		})
		return errors.Join(errs...)
	}
}

// A decimal is a whole number that reads 010 as ten, where pflag would take it for octal.
type decimal struct{ pflag.Value }

func (d decimal) Set(text string) error { return d.Value.Set(strictyaml.TrimLeadingZeros(text)) }
