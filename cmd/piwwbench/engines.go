package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
)

type engineState struct {
	Name     string   `json:"name"`
	State    string   `json:"state"`
	Reason   string   `json:"reason,omitempty"`
	Version  string   `json:"version,omitempty"`
	Keywords []string `json:"keywords"`
	// OtherKeywords says how the engine takes words beside Keywords.
	OtherKeywords string `json:"other_keywords,omitempty"`
	Licence       string `json:"licence"`
}

func enginesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:       "engines [NAME…]",
		Short:     "List the engines, or show the options of some",
		Example:   "  piwwbench engines\n  piwwbench engines snowboy\n  piwwbench engines install snowboy porcupine",
		Args:      cobra.ArbitraryArgs,
		ValidArgs: engines.Names(),
		RunE:      func(cmd *cobra.Command, names []string) error { return listEngines(cmd.Context(), names, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(installCommand())
	return cmd
}

func stateOf(ctx context.Context, d engines.Definition) engineState {
	s := engineState{Name: d.Name, State: "installed", Licence: d.Licence, Keywords: []string{}}
	inventory, err := worker.Inventory(ctx, d.Name, worker.Options{})
	switch {
	case errors.Is(err, engines.ErrNotInstalled):
		s.State, s.Reason = "not installed", strings.TrimPrefix(err.Error(), "not installed: ")
	case err != nil:
		s.State, s.Reason = "broken", err.Error()
	default:
		s.Version, s.Keywords, s.OtherKeywords = inventory.Version, append(s.Keywords, inventory.Keywords...), inventory.AnyKeyword
	}
	return s
}

func listEngines(ctx context.Context, names []string, asJSON bool) error {
	withOptions := len(names) > 0
	if !withOptions {
		names = engines.Names()
	}
	var states []engineState
	text := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range names {
		d, err := engines.Lookup(name)
		if err != nil {
			return err
		}
		s := stateOf(ctx, d)
		states = append(states, s)
		if !asJSON {
			s.print(text)
			if withOptions {
				printOptions(text, d)
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(stdout).Encode(map[string]any{"engines": states})
	}
	return text.Flush()
}

func (s engineState) print(w io.Writer) {
	if s.Reason != "" {
		fmt.Fprintf(w, "%s: %s: %s\n", s.Name, s.State, s.Reason)
	} else {
		fmt.Fprintf(w, "%s: %s, version %s\n", s.Name, s.State, s.Version)
		fmt.Fprintf(w, "  keywords\t%s\n", strings.Join(append(slices.Clip(s.Keywords), s.OtherKeywords), ", "))
	}
	fmt.Fprintf(w, "  licence\t%s\n", s.Licence)
}

func printOptions(w io.Writer, d engines.Definition) {
	fmt.Fprintf(w, "  setting=\t%s (%g to %g)\n  label=\tits name in results\n", d.Setting.Help, d.Setting.Min, d.Setting.Max)
	for _, o := range d.Options {
		help := o.Help
		if o.Required {
			help = "needed: " + help
		}
		fmt.Fprintf(w, "  %s=\t%s\n", o.Name, help)
	}
}
