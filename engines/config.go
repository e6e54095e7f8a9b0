package engines

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Config is what an engine is asked to listen for, and how.
type Config struct {
	// Keyword is in the form that NormalKeyword gives.
	Keyword string
	// Home is the folder that engines are installed under.
	Home string
	// Options are the Spec's, so a key that the user left out is absent.
	Options map[string]string

	// The rest is for the engines that package deploy has rules for. Unsmoothed asks for a network's outputs,
	// where the engine would average them: see [Info.Network]. Voice asks for the engine's voice detector in place of a model.
	Unsmoothed, Voice bool
}

// Choice returns an option that must be one of the allowed values, of which
// the first is the default.
func (c Config) Choice(name string, allowed ...string) (string, error) {
	value, ok := c.Options[name]
	if !ok {
		return allowed[0], nil
	}
	if !slices.Contains(allowed, value) {
		return "", fmt.Errorf("%w: %s=%s: use %s", ErrOption, name, value, strings.Join(allowed, " or "))
	}
	return value, nil
}

// Bool returns an option that is true or false.
func (c Config) Bool(name string, fallback bool) (bool, error) {
	value, ok := c.Options[name]
	if !ok {
		return fallback, nil
	}
	b, err := strconv.ParseBool(value)
	if err != nil {
		return false, fmt.Errorf("%w: %s=%s: use true or false", ErrOption, name, value)
	}
	return b, nil
}

// Factor returns an option that multiplies something, and so is 1 by default.
func (c Config) Factor(name string) (float64, error) {
	factor, err := strconv.ParseFloat(cmp.Or(c.Options[name], "1"), 64)
	if inRange := factor > 0 && factor <= 100; err != nil || !inRange {
		return 0, fmt.Errorf("%w: %s=%s: use a number above 0 and at most 100", ErrOption, name, c.Options[name])
	}
	return factor, nil
}

// NormalKeyword makes "Smart_Mirror", "smart-mirror" and "smart  mirror" one keyword.
func NormalKeyword(keyword string) string {
	spaced := strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(keyword))
	return strings.Join(strings.Fields(spaced), " ")
}
