package effect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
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
	// text is the step's part of the condition's name.
	text string
}

// Parse reads a spec, and returns it in its plain form: in lower case, without spaces, and with numbers at their shortest.
func Parse(spec string) (Condition, error) {
	c := Condition(strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(spec), "")), "=+", "="))
	steps, err := c.steps()
	if _, isNoisy := c.noisySNR(); err != nil || isNoisy {
		return c, err
	}
	return conditionOf(steps), nil
}

func conditionOf(steps []step) Condition {
	var texts []string
	for _, s := range steps {
		texts = append(texts, s.text)
	}
	return cmp.Or(Condition(strings.Join(texts, "+")), Clean)
}

// noisySNR returns the SNR of a name that [Noisy] gave.
func (c Condition) noisySNR() (snr string, ok bool) {
	snr = strings.TrimSuffix(strings.TrimPrefix(string(c), "noisy-"), "db")
	number, err := strconv.ParseFloat(snr, 64)
	return snr, err == nil && Noisy(number) == c
}

func (c Condition) steps() (steps []step, err error) {
	if c == Clean {
		return nil, nil
	}
	spec := string(c)
	if snr, ok := c.noisySNR(); ok {
		spec = "noise:snr=" + snr
	}
	for text := range strings.SplitSeq(spec, "+") {
		s, err := parseStep(text)
		if err == nil && slices.ContainsFunc(steps, func(earlier step) bool { return earlier.name == s.name }) {
			err = fmt.Errorf("%s is in it twice", s.name)
		}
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
		return step{}, fmt.Errorf("there is no effect %q: choose from %s, joined by +, or give %s by itself",
			name, strings.Join(slices.Sorted(maps.Keys(definitions)), ", "), Home)
	}
	s := step{d, values{}, name}
	if hasFields {
		var plain []string
		for field := range strings.SplitSeq(fields, ",") {
			key, number, _ := strings.Cut(field, "=")
			if err := s.set(key, number); err != nil {
				return step{}, err
			}
			plain = append(plain, key+"="+strconv.FormatFloat(s.values[key], 'g', -1, 64))
		}
		s.text += ":" + strings.Join(plain, ",")
	}
	for _, p := range d.params {
		if _, given := s.values[p.name]; !given {
			s.values[p.name] = p.fallback
		}
	}
	return s, nil
}

func (s step) set(key, number string) error {
	var keys []string
	for _, p := range s.params {
		keys = append(keys, p.name)
	}
	i := slices.Index(keys, key)
	if i < 0 {
		return fmt.Errorf("%s has no key %q: it takes %s", s.name, key, cmp.Or(strings.Join(keys, ", "), "none"))
	}
	if _, given := s.values[key]; given {
		return fmt.Errorf("%s is given twice: each value needs a condition of its own", key)
	}
	p := s.params[i]
	v, err := strconv.ParseFloat(number, 64)
	if inRange := v >= p.min && v <= p.max; err != nil || !inRange {
		return fmt.Errorf("%s must be a number from %g to %g, not %q", key, p.min, p.max, number)
	}
	s.values[key] = v
	return nil
}

// applied gives the steps in the order in which they apply: what is part of the word comes first.
func (c Condition) applied() (ordered []step, err error) {
	steps, err := c.steps()
	for _, s := range steps {
		at := len(ordered)
		if s.partOfWord {
			at = 0
		}
		ordered = slices.Insert(ordered, at, s)
	}
	return ordered, err
}

// soundsLike reports whether two conditions give the same audio, as noisy-10db, noise:snr=10 and noise do.
func (c Condition) soundsLike(other Condition) bool {
	mine, _ := c.applied()
	theirs, _ := other.applied()
	return slices.EqualFunc(mine, theirs, func(a, b step) bool { return a.name == b.name && maps.Equal(a.values, b.values) })
}

// Start returns the function that applies the condition to each block of a segment.
// It fails for an unknown condition, and for one that needs noise when the segment has none.
func (c Condition) Start(segment *Segment) (func(*Block) error, error) {
	steps, err := c.applied()
	if err != nil {
		return nil, err
	}
	var effects []func(*Block) error
	for _, s := range steps {
		if s.uses.Noise && len(segment.Noise) == 0 {
			return nil, dataset.Unusable(dataset.Noise, nil, nil)
		}
		effects = append(effects, s.start(s.values, segment))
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

// OutsideKeywords is the condition that has the same background and near misses. They are computed and stored under its name.
func (c Condition) OutsideKeywords() Condition {
	steps, _ := c.steps()
	if rest := slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.partOfWord }); len(rest) < len(steps) {
		return conditionOf(rest)
	}
	return c
}

// Uses says what some conditions draw on, between them.
func Uses(conditions ...Condition) (in Inputs) {
	for _, c := range conditions {
		steps, _ := c.steps()
		for _, s := range steps {
			in.Noise = in.Noise || s.uses.Noise
			in.Rooms = in.Rooms || s.uses.Rooms
			in.Speech = in.Speech || s.uses.Speech
		}
	}
	return in
}

// A Description is what results and reports say of a condition.
type Description struct {
	// Phrases are for a reader who does not know the effects. There is one for each.
	Phrases []string
	// SNR is in decibels, and nil unless one kind of audio is mixed in.
	SNR *float64
}

// Describe gives an empty description for a condition that this release does not know.
func (c Condition) Describe() (d Description) {
	if c == Clean {
		return Description{Phrases: []string{"the recordings as they are"}}
	}
	steps, _ := c.steps()
	var snrs []float64
	for _, s := range steps {
		d.Phrases = append(d.Phrases, s.describe(s.values))
		if snr, mixes := s.values[snrParam.name]; mixes {
			snrs = append(snrs, snr)
		}
	}
	if len(snrs) == 1 {
		d.SNR = &snrs[0]
	}
	return d
}
