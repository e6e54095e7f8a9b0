// Package model holds what the engines that load model files do alike.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// Given returns the file that an option names, or "" without the option. The
// path is absolute, because dlopen would search for a bare name.
func Given(c engines.Config, option string) (string, error) {
	path := c.Options[option]
	if path == "" {
		return "", nil
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%w: %s: %w", engines.ErrOption, option, err)
	}
	return filepath.Abs(path)
}

// A Set maps keywords to the files of an engine's installed models.
type Set map[string]string

// In finds the models in a folder: each file is named for its keyword, followed by suffix.
func In(dir, suffix string) Set {
	entries, _ := os.ReadDir(dir)
	set := Set{}
	for _, e := range entries {
		if stem, ok := strings.CutSuffix(e.Name(), suffix); ok {
			set[engines.NormalKeyword(stem)] = filepath.Join(dir, e.Name())
		}
	}
	return set
}

// Keywords are in alphabetical order.
func (s Set) Keywords() []string { return slices.Sorted(maps.Keys(s)) }

// For returns the model of a keyword. That of a longer phrase is only suggested,
// since it would be scored on a word that is not its own.
func (s Set) For(engine, keyword string) (string, error) {
	if file, ok := s[keyword]; ok {
		return file, nil
	}
	words, advice := s.Keywords(), "give your own with "+engine+":model=FILE"
	if i := slices.IndexFunc(words, func(w string) bool { return strings.HasSuffix(w, " "+keyword) }); i >= 0 {
		spec := engines.Spec{Name: engine, Options: map[string]string{"model": s[words[i]]}}.String()
		advice += fmt.Sprintf(", or try that of %q with %s", words[i], plain.Word(spec))
	}
	return "", fmt.Errorf("%w for %q: it comes with %s; %s", engines.ErrNoModel, keyword, cmp.Or(strings.Join(words, ", "), "none"), advice)
}
