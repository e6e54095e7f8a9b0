package wyoming

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
)

// info is a service's answer to describe.
type info struct {
	Wake []program `json:"wake"`
}

type program struct {
	Name    string  `json:"name"`
	Version version `json:"version"`
	Models  []model `json:"models"`
}

type model struct {
	Name    string  `json:"name"`
	Phrase  string  `json:"phrase"`
	Version version `json:"version"`
}

// A version is text by the protocol, but services pass on the number in a model's manifest.
type version string

// UnmarshalJSON implements json.Unmarshaler.
func (v *version) UnmarshalJSON(text []byte) error {
	var value any
	err := json.Unmarshal(text, &value)
	if value != nil {
		*v = version(fmt.Sprint(value))
	}
	return err
}

func (v version) String() string { return cmp.Or(string(v), "unknown") }

var versionSuffix = regexp.MustCompile(`_v[0-9.]+$`)

// word is the keyword in a name such as hey_jarvis_v0.1.
func word(name string) string { return engines.NormalKeyword(versionSuffix.ReplaceAllString(name, "")) }

// choose finds the model with the name, or without one the model for the keyword.
// Asked for a model that they lack, services go silent or listen for another.
func (in info) choose(keyword, name string) (p program, m model, err error) {
	var all, found []string
	for _, candidate := range in.Wake {
		for _, has := range candidate.Models {
			fits := has.Name == name
			if name == "" {
				fits = word(has.Name) == keyword || engines.NormalKeyword(has.Phrase) == keyword
			}
			all = append(all, has.Name)
			if fits && !slices.Contains(found, has.Name) {
				p, m, found = candidate, has, append(found, has.Name)
			}
		}
	}
	slices.Sort(all)
	switch {
	case len(all) == 0:
		err = fmt.Errorf("%w: the service has no wake-word model: is it one for speech or text?", engines.ErrNoModel)
	case len(found) > 1:
		err = fmt.Errorf("%w: the service has %s for %q: choose one with name=", engines.ErrNoModel, strings.Join(found, " and "), keyword)
	case len(found) == 0 && name != "":
		err = fmt.Errorf("%w named %q: the service has %s", engines.ErrNoModel, name, strings.Join(all, ", "))
	case len(found) == 0:
		err = fmt.Errorf("%w for %q: the service has %s; name= chooses one", engines.ErrNoModel, keyword, strings.Join(all, ", "))
	}
	return p, m, err
}

// isOther reports whether a detection's name is that of another of the program's models.
func (p program) isOther(name, chosen string) bool {
	return name != chosen && slices.ContainsFunc(p.Models, func(m model) bool { return m.Name == name })
}

// dropsAudio is true of wyoming-openwakeword before 2.0, which takes audio as
// fast as it comes into a buffer of ten seconds. Its first releases give no version.
func (p program) dropsAudio() bool {
	return p.Name == "openwakeword" && (p.Version == "" || strings.HasPrefix(string(p.Version), "1."))
}
