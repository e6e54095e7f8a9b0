// Package options declares what users can say about a measurement, and turns it into the harnesses' options.
//
// A section, such as [Bench], is a command's flags and also a part of the appliance's
// configuration file. Each of its fields has a YAML key in its tag, and one [Option] in
// the section's Declare method. The flag, its help, the default, the check and the reading
// of paths all follow from that Option, so a flag and its key cannot differ.
package options

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Section is a pointer to a struct of options.
type Section interface {
	// Declare lists the options in the order of the command's help.
	Declare() []Option
}

// An Option is one thing that a user can set.
type Option struct {
	// Value points to the option's field.
	Value any
	// Flag is empty for an option that the command line gives in another way, such as by arguments.
	Flag string
	// Help names the value in back quotes. A value named PATH, DIR or FILE is read
	// as a path, and one named SPEC as an engine spec, which may hold paths.
	Help string
	// Default has the field's type, and fills a field that is zero. So either Check
	// refuses a zero that a user gives, or the field is a pointer.
	Default any
	// Check, if not nil, sees a number that a user gave. Its error reads on from the
	// option's name. Upper limits belong to the harnesses, which Go programs reach too.
	Check func(float64) error
	// Commas lets one flag give several items of a list of texts.
	Commas bool
	// NotAPath is a word that is taken as it is, where a path would be.
	NotAPath string
	// Heading is the part of the help that lists the flag. See [Under].
	Heading string
}

// Under puts options under a heading of the help.
func Under(heading string, declared ...Option) []Option {
	for i := range declared {
		declared[i].Heading = heading
	}
	return declared
}

// AboveZero is a check that gives the reason for refusing zero or less.
func AboveZero(reason string) func(float64) error {
	return func(n float64) error {
		if n <= 0 {
			return errors.New(reason)
		}
		return nil
	}
}

// AtLeastOne is the check of a count.
var AtLeastOne = AboveZero("must be at least 1")

// NotNegative is the check of an option for which 0 means no limit, or no choice.
func NotNegative(n float64) error {
	if n < 0 {
		return errors.New("cannot be negative")
	}
	return nil
}

// check takes a value of the option's type, or a pointer to one.
func (o Option) check(value any) error {
	switch v := reflect.Indirect(reflect.ValueOf(value)); {
	case o.Check != nil && v.CanInt():
		return o.Check(float64(v.Int()))
	case o.Check != nil && v.CanFloat():
		return o.Check(v.Float())
	}
	return nil
}

func (o Option) field() reflect.Value { return reflect.ValueOf(o.Value).Elem() }

func fillDefaults(declared []Option) {
	for _, o := range declared {
		if o.Default != nil && o.field().IsZero() {
			o.field().Set(reflect.ValueOf(o.Default))
		}
	}
}

func takesPath(help string) bool {
	return strings.Contains(help, "`PATH`") || strings.Contains(help, "`DIR`") || strings.Contains(help, "`FILE`")
}

func takesSpec(help string) bool { return strings.Contains(help, "`SPEC`") }

// A Percent is a share, which users write as "5" or "5%".
type Percent float64

// Set implements pflag.Value.
func (p *Percent) Set(text string) error {
	v, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if inRange := v >= 0 && v <= 1e6; err != nil || !inRange {
		return fmt.Errorf("%q is not a percentage such as 5%%", text)
	}
	*p = Percent(v / 100)
	return nil
}

func (p *Percent) String() string { return fmt.Sprintf("%.6g%%", 100*float64(*p)) }

// Type implements pflag.Value.
func (*Percent) Type() string { return "percent" }

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Percent) UnmarshalYAML(node *yaml.Node) error {
	if err := p.Set(node.Value); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}
