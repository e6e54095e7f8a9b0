package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
)

const helpWidth = 110

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagSections", flagSections)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// flagSections lists a command's flags in the order of their definition, under their headings.
func flagSections(cmd *cobra.Command) string {
	var titles []string
	sections := map[string]*pflag.FlagSet{}
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name == "help" {
			return
		}
		title := cmp.Or(strings.Join(f.Annotations[options.HeadingKey], ""), "Flags")
		if sections[title] == nil {
			titles = append(titles, title)
			sections[title] = &pflag.FlagSet{}
		}
		shown := *f
		if shown.DefValue == "[]" && f.Value.Type() == "float64Slice" {
			shown.DefValue = "" // which pflag would print as a default
		}
		sections[title].AddFlag(&shown)
	})
	var b strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&b, "\n\n%s:\n%s", title, strings.TrimRight(sections[title].FlagUsagesWrapped(helpWidth), "\n"))
	}
	return b.String()
}

// setUpHelp gives every command the same layout of help, and errors of usage that lead to it.
func setUpHelp(root *cobra.Command) {
	before, rest, _ := strings.Cut(root.UsageTemplate(), "{{if .HasAvailableLocalFlags}}")
	_, after, _ := strings.Cut(rest, "{{if .HasHelpSubCommands}}")
	root.SetUsageTemplate(before + "{{flagSections .}}{{if .HasHelpSubCommands}}" + after)
	root.SetFlagErrorFunc(seeHelp)
	for _, cmd := range descendants(root) {
		if accept := cmd.Args; accept != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error { return explainArgs(cmd, args, accept) }
		}
	}
}

func descendants(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		all = append(append(all, sub), descendants(sub)...)
	}
	return all
}

func seeHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see \"%s --help\")", err, cmd.CommandPath())
}

// explainArgs replaces cobra's "accepts 2 arg(s), received 0" with what the command wants.
func explainArgs(cmd *cobra.Command, args []string, accept cobra.PositionalArgs) error {
	switch {
	case accept(cmd, args) == nil:
		return nil
	case accept(cmd, nil) != nil:
		return seeHelp(cmd, fmt.Errorf("the usage is: %s", cmd.UseLine()))
	case cmd.HasSubCommands():
		return seeHelp(cmd, fmt.Errorf("%s has no command %q", cmd.Name(), args[0]))
	}
	return seeHelp(cmd, fmt.Errorf("%q belongs to no flag: put a value that has spaces in quotes", args[0]))
}
