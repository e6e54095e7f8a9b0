package effect

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Condition is a list of effects, by the name that results give it: effects joined by "+",
// each NAME[:key=value,…]. [Clean] and [Noisy] have names of their own.
type Condition string

// Clean has no effect. Every benchmark has it, and it alone says what the corpus holds.
const Clean Condition = "clean"

// Noisy is noise alone, at an SNR in decibels. Its name is like "noisy-10db" or "noisy--5db".
func Noisy(snr float64) Condition {
	return Condition("noisy-" + strconv.FormatFloat(snr, 'f', -1, 64) + "db")
}

func (c Condition) String() string { return string(c) }

// A step is one effect of a condition.
type step struct {
	definition
	values values
}

func (c Condition) steps() (steps []step, err error) {
	if c == Clean {
		return nil, nil
	}
	spec := string(c)
	if snr, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimPrefix(spec, "noisy-"), "db"), 64); err == nil && Noisy(snr) == c {
		spec = "noise:snr=" + strconv.FormatFloat(snr, 'f', -1, 64)
	}
	for text := range strings.SplitSeq(spec, "+") {
		s, err := parseStep(text)
		if err != nil {
			return nil, fmt.Errorf("the condition %q: %w", c, err)
		}
		steps = append(steps, s)
	}
	return steps, nil
}

func parseStep(text string) (step, error) {
	name, fields, hasFields := strings.Cut(text, ":")
	d, known := definitions[name]
	if !known {
		return step{}, fmt.Errorf("there is no effect %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(definitions)), ", "))
	}
	s := step{d, values{}}
	for _, p := range d.params {
		s.values[p.name] = p.fallback
	}
	if !hasFields {
		return s, nil
	}
	for field := range strings.SplitSeq(fields, ",") {
		key, number, _ := strings.Cut(field, "=")
		i := slices.IndexFunc(d.params, func(p param) bool { return p.name == key })
		if i < 0 {
			return step{}, fmt.Errorf("%s has no parameter %q", name, key)
		}
		p := d.params[i]
		v, err := strconv.ParseFloat(number, 64)
		if inRange := v >= p.min && v <= p.max; err != nil || !inRange {
			return step{}, fmt.Errorf("%s=%s is not a number from %g to %g", key, number, p.min, p.max)
		}
		s.values[key] = v
	}
	return s, nil
}

// Start returns the function that applies the condition to each block of a segment.
// It fails for an unknown condition, and for one that needs audio which the segment lacks.
func (c Condition) Start(segment *Segment) (func(*Block) error, error) {
	steps, err := c.steps()
	if err != nil {
		return nil, err
	}
	effects := make([]func(*Block) error, len(steps))
	for i, s := range steps {
		if effects[i], err = s.start(s.values, segment); err != nil {
			return nil, err
		}
	}
	return func(b *Block) error {
		for _, apply := range effects {
			if err := apply(b); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// A Description is what results and reports say of a condition.
type Description struct {
	// Phrases are for a reader who does not know the effects. There is one for each.
	Phrases []string
	// SNR is in decibels, and nil unless other audio is mixed in.
	SNR *float64
}

// Describe gives an empty description for a condition that this release does not know.
func (c Condition) Describe() (d Description) {
	if c == Clean {
		return Description{Phrases: []string{"the recordings as they are"}}
	}
	steps, _ := c.steps()
	for _, s := range steps {
		s.describe(s.values, &d)
	}
	return d
}
