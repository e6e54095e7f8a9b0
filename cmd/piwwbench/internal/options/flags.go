package options

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// HeadingKey is the annotation that holds a flag's heading in the help.
const HeadingKey = "heading"

// Bind gives a command the flags of some options. A flag's default is the value that its
// field holds, or else the option's own. Values are checked before the command runs.
func Bind(cmd *cobra.Command, declared ...Option) {
	fillDefaults(declared)
	for _, o := range declared {
		if o.Flag != "" {
			o.addFlag(cmd.Flags())
		}
	}
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		var errs []error
		if earlier != nil {
			errs = append(errs, earlier(cmd, args))
		}
		for _, o := range declared {
			if err := o.check(o.field().Interface()); err != nil && cmd.Flags().Changed(o.Flag) {
				errs = append(errs, fmt.Errorf("--%s %w", o.Flag, err))
			}
		}
		return errors.Join(errs...)
	}
}

func (o Option) addFlag(f *pflag.FlagSet) {
	value := o.Value
	if o.field().Kind() == reflect.Pointer {
		value = o.field().Interface()
	}
	switch v := value.(type) {
	case *bool:
		f.BoolVar(v, o.Flag, *v, o.Help)
	case *string:
		f.StringVar(v, o.Flag, *v, o.Help)
	case *int:
		f.IntVar(v, o.Flag, *v, o.Help)
	case *uint64:
		f.Uint64Var(v, o.Flag, *v, o.Help)
	case *float64:
		f.Float64Var(v, o.Flag, *v, o.Help)
	case *time.Duration:
		f.DurationVar(v, o.Flag, *v, o.Help)
	case *[]float64:
		f.Float64SliceVar(v, o.Flag, *v, o.Help)
	case *[]string:
		if o.Commas {
			f.StringSliceVar(v, o.Flag, *v, o.Help)
		} else {
			f.StringArrayVar(v, o.Flag, *v, o.Help)
		}
	default:
		f.Var(v.(pflag.Value), o.Flag, o.Help)
	}
	f.Lookup(o.Flag).Annotations = map[string][]string{HeadingKey: {o.Heading}}
}

// ReadAsKey makes any flag read numbers and paths as a configuration file does.
func ReadAsKey(f *pflag.Flag) {
	if kind := f.Value.Type(); kind == "int" || kind == "uint64" {
		f.Value = decimal{f.Value}
	}
	if takesPath(f.Usage) {
		f.Value = homePath{f.Value}
		if f.DefValue == "[]" {
			f.DefValue = "" // pflag no longer knows the value for a list, and would print that as a default
		}
	}
}

// A decimal is a whole number that reads 010 as ten, where pflag would take it for octal.
type decimal struct{ pflag.Value }

func (d decimal) Set(text string) error { return d.Value.Set(strictyaml.TrimLeadingZeros(text)) }

// A homePath takes "~" for the home folder, which a shell leaves as it is in --out=~/run.
type homePath struct{ pflag.Value }

func (p homePath) Set(text string) error { return p.Value.Set(disk.ExpandHome(text)) }
