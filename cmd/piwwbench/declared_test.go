package main

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// sections finds each section of options in a configuration.
var sections = map[string]func(*config.Config) options.Section{
	benchKey:                         func(c *config.Config) options.Section { return c.Jobs[0].Bench },
	profileKey:                       func(c *config.Config) options.Section { return c.Jobs[0].Profile },
	checkKey:                         func(c *config.Config) options.Section { return c.Jobs[0].Check },
	baselineKey:                      func(c *config.Config) options.Section { return &c.Jobs[0].Baseline.Compare },
	watchKey:                         func(c *config.Config) options.Section { return &c.Watch.Watch },
	"listen|watch: {listener: {%s}}": func(c *config.Config) options.Section { return c.Watch.Listener },
}

// settings gives the YAML that sets each field of a struct, around a %s for the value, by the field's address.
func settings(v reflect.Value, around string) map[any]string {
	found := map[any]string{}
	for field, value := range v.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case key == "-":
		case key == ",inline":
			maps.Copy(found, settings(value, around))
		case value.Kind() == reflect.Struct:
			maps.Copy(found, settings(value, fmt.Sprintf(around, key+": {%s}")))
		default:
			found[value.Addr().Interface()] = fmt.Sprintf(around, key+": %s")
		}
	}
	return found
}

// example gives a value that a flag accepts, and that is not its default.
func example(f *pflag.Flag) string {
	name, _ := pflag.UnquoteUsage(f)
	if value, ok := map[string]string{"": "true", "DURATION": "7s", "PERCENT": "7%", "SPEC": "template", "PATH": "~/a", "DIR": "~/a", "FILE": "~/a"}[name]; ok {
		return value
	}
	return "017"
}

func TestEveryOptionIsTheSameAsAFlagAndAsAKey(t *testing.T) {
	for where, find := range sections {
		command, file, _ := strings.Cut(where, "|")
		parse := func(setting string) options.Section {
			c, err := config.Parse(fmt.Appendf(nil, file, setting), "/")
			must.OK(t, err)
			return find(c)
		}
		plain, err := parseFlags(strings.Fields(command)...)
		must.OK(t, err)
		empty := parse("")
		undeclared := settings(reflect.ValueOf(empty).Elem(), "%s")
		for _, o := range empty.Declare() {
			setting, hasKey := undeclared[o.Value]
			delete(undeclared, o.Value)
			if !hasKey || o.Flag == "" {
				continue
			}
			value := example(plain.Flag(o.Flag))
			fromFlag, err := parseFlags(append(strings.Fields(command), "--"+o.Flag+"="+value)...)
			must.OK(t, err)
			// Binding a section shows its fields as the values of flags.
			fromKey := &cobra.Command{}
			options.Bind(fromKey, parse(fmt.Sprintf(setting, value)).Declare()...)
			if fromFlag.Flag(o.Flag).Value.String() == plain.Flag(o.Flag).Value.String() {
				t.Errorf("%s --%s=%s has no effect", command, o.Flag, value)
			}
			fromKey.Flags().VisitAll(func(f *pflag.Flag) {
				got, want := f.Value.String(), fromFlag.Flag(f.Name).Value.String()
				private := f.Name == "playable" && got == "0" && want == "40"
				if got != want && !private {
					t.Errorf("%s --%s=%s: %s is %s from the file, and %s from flags", command, o.Flag, value, f.Name, got, want)
				}
			})
		}
		for _, setting := range undeclared {
			t.Errorf("%s: %q is not declared", command, setting)
		}
	}
}
