package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := rootCommand()
	for _, cmd := range append(descendants(root), root) {
		examples := commands(t, cmd.Example)
		if len(examples) == 0 {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, args := range examples {
			if err := checkUsage(args); err != nil {
				t.Errorf("%s: %v", strings.Join(args, " "), err)
			}
		}
	}
}

func TestAFlagTakesTheSameThingInEveryCommand(t *testing.T) {
	takes := map[string]string{}
	for _, cmd := range descendants(rootCommand()) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			value, _ := pflag.UnquoteUsage(f)
			if value != strings.ToUpper(value) {
				t.Errorf("%s --%s takes %q, which is a type and not a name", cmd.CommandPath(), f.Name, value)
			}
			if cmd.Name() == "compare" && value == "LABEL" {
				return // it runs no engine, and names those of a run
			}
			if first, seen := takes[f.Name]; seen && first != value {
				t.Errorf("%s --%s takes %s, and elsewhere %s", cmd.CommandPath(), f.Name, value, first)
			}
			takes[f.Name] = value
		})
	}
}
