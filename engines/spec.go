package engines

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/internal/disk"
)

// A Spec selects an engine. As text it is NAME[:key=value,…], where the key
// setting takes values separated by slashes, label names the engine in
// results, and the other keys are the engine's options. A backslash keeps a
// comma or another backslash inside a value.
type Spec struct {
	Name string
	// Label is by default Name, with the options when a run has that engine more than once.
	Label string
	// Settings is empty for the engine's defaults.
	Settings []float64
	Options  map[string]string
}

// ParseSpec reads a spec and checks it against the registered engine.
func ParseSpec(text string) (Spec, error) {
	name, rest, _ := strings.Cut(text, ":")
	s := Spec{Name: strings.ToLower(strings.TrimSpace(name)), Options: map[string]string{}}
	for _, field := range splitFields(rest) {
		key, value, _ := strings.Cut(field, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if value == "" {
			return s, fmt.Errorf("%s: %q is not key=value (separate settings with slashes: setting=0.4/0.5)", s.Name, field)
		}
		if _, twice := s.Options[key]; twice {
			return s, fmt.Errorf("%s: %s is given twice", s.Name, key)
		}
		s.Options[key] = value
	}
	if list, ok := s.Options["setting"]; ok {
		for item := range strings.SplitSeq(list, "/") {
			v, err := strconv.ParseFloat(strings.TrimSpace(item), 64)
			if err != nil {
				return s, fmt.Errorf("%s: setting %q is not a number", s.Name, item)
			}
			if !slices.Contains(s.Settings, v) {
				s.Settings = append(s.Settings, v)
			}
		}
	}
	s.Label = s.Options["label"]
	delete(s.Options, "setting")
	delete(s.Options, "label")
	d, _ := Lookup(s.Name) // Check reports an unknown one
	for _, o := range d.Options {
		if path, given := s.Options[o.Name]; given && o.Path {
			s.Options[o.Name] = disk.ExpandHome(path)
		}
	}
	return s, s.Check()
}

func splitFields(text string) []string {
	var fields []string
	var field []byte
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == ',':
			if strings.TrimSpace(string(field)) != "" {
				fields = append(fields, string(field))
			}
			field = field[:0]
		case text[i] == '\\' && i+1 < len(text) && (text[i+1] == ',' || text[i+1] == '\\'):
			i++
			fallthrough
		default:
			field = append(field, text[i])
		}
	}
	return fields
}

// Check reports an unknown engine, an unknown option or a setting out of range.
func (s Spec) Check() error {
	d, err := Lookup(s.Name)
	if err != nil {
		return err
	}
	var known []string
	for _, o := range d.Options {
		known = append(known, o.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Options)) {
		if !slices.Contains(known, key) {
			return fmt.Errorf("%s has no option %q: it has %s", s.Name, key, strings.Join(slices.Insert(known, 0, "setting", "label"), ", "))
		}
	}
	for _, v := range s.Settings {
		if inRange := v >= d.Setting.Min && v <= d.Setting.Max; !inRange {
			return fmt.Errorf("%s: setting %g is outside %g to %g", s.Name, v, d.Setting.Min, d.Setting.Max)
		}
	}
	return nil
}

// RelativeTo returns the spec with its relative paths starting at dir, as those
// of a spec that was read from a file there should.
func (s Spec) RelativeTo(dir string) Spec {
	d, _ := Lookup(s.Name)
	s.Options = maps.Clone(s.Options)
	for _, o := range d.Options {
		if value := s.Options[o.Name]; o.Path && value != "" {
			s.Options[o.Name] = disk.Within(dir, value)
		}
	}
	if d.RelativeTo != nil {
		d.RelativeTo(s.Options, dir)
	}
	return s
}

// Shown returns the spec without its secrets, for labels and results.
func (s Spec) Shown() Spec {
	if d, _ := Lookup(s.Name); d.Hide != nil {
		s.Options = maps.Clone(s.Options)
		d.Hide(s.Options)
	}
	return s
}

var escapeValue = strings.NewReplacer(`\`, `\\`, `,`, `\,`)

// String gives the text that ParseSpec reads.
func (s Spec) String() string {
	var fields []string
	if s.Label != "" {
		fields = append(fields, "label="+escapeValue.Replace(s.Label))
	}
	for _, key := range slices.Sorted(maps.Keys(s.Options)) {
		fields = append(fields, key+"="+escapeValue.Replace(s.Options[key]))
	}
	if len(s.Settings) > 0 {
		values := make([]string, len(s.Settings))
		for i, v := range s.Settings {
			values[i] = strconv.FormatFloat(v, 'g', -1, 64)
		}
		fields = append(fields, "setting="+strings.Join(values, "/"))
	}
	if len(fields) == 0 {
		return s.Name
	}
	return s.Name + ":" + strings.Join(fields, ",")
}
