package options

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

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
