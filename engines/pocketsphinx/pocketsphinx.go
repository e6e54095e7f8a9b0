// Package pocketsphinx registers CMU PocketSphinx's keyword search, from
// Debian's libpocketsphinx3 and pocketsphinx-en-us, installed or copied into the engine's folder.
package pocketsphinx

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/sphinx"
)

const (
	// version is the only line of releases that Debian has. The library has no call that tells.
	version     = "5prealpha"
	frameLength = 512
)

func init() {
	engines.Register(engines.Definition{
		Name:    "pocketsphinx",
		Licence: "BSD-2-Clause",
		Setting: engines.Setting{Help: "keyword threshold; smaller is more sensitive", Min: 1e-100, Max: 1e100},
		Options: []engines.Option{
			{Name: "phrase", Help: `dictionary words that sound like the keyword, such as "snow boy"`},
			{Name: "phones", Help: `the keyword's pronunciation in ARPAbet, such as "S N OW B OY"; separate alternatives with slashes`},
			{Name: "dict", Path: true, Help: "a pronunciation dictionary in place of Debian's"},
			{Name: "model", Path: true, Help: "an acoustic model's folder in place of Debian's US English"},
			{Name: "dictionary", Help: "phrase (default) loads only the keyword's words; full loads them all, for the same detections in more memory"},
		},
		Describe: describe,
		Open:     open,
		Inventory: func(dir string) (engines.Inventory, error) {
			_, err := configure(engines.Config{Keyword: "computer", Home: dir})
			return engines.Inventory{Version: version, AnyKeyword: "any phrase"}, err
		},
	})
}

type setup struct {
	lib            *sphinx.Library
	model, dict    string
	phrase         string
	entries        []entry // the pronunciations of the phrase's words
	fullDictionary bool
}

func configure(c engines.Config) (*setup, error) {
	files := sphinx.Find(c.Home)
	s := &setup{
		model:  cmp.Or(c.Options["model"], files.Model),
		dict:   cmp.Or(c.Options["dict"], files.Dictionary),
		phrase: strings.Join(strings.Fields(strings.ToLower(cmp.Or(c.Options["phrase"], c.Keyword))), " "),
	}
	size, err := c.Choice("dictionary", "phrase", "full")
	if err != nil {
		return nil, err
	}
	s.fullDictionary = size == "full"
	if s.lib, err = files.Load(); err != nil {
		return nil, fmt.Errorf("%w: %w; %s", engines.ErrNotInstalled, err, files.Hint)
	}
	for _, f := range []struct{ option, path string }{{"model", filepath.Join(s.model, "mdef")}, {"dict", s.dict}} {
		switch _, err := os.Stat(f.path); {
		case err == nil:
		case c.Options[f.option] != "":
			return nil, fmt.Errorf("%w: %s: %w", engines.ErrOption, f.option, err)
		default:
			return nil, fmt.Errorf("%w: %w; %s", engines.ErrNotInstalled, err, files.Hint)
		}
	}
	if phones := c.Options["phones"]; phones != "" {
		if c.Options["phrase"] != "" {
			return nil, fmt.Errorf("%w: give phrase= or phones=, not both", engines.ErrOption)
		}
		s.phrase = spelledWord
		s.entries, err = spell(phones, c.Options["model"] == "")
	} else {
		s.entries, err = lookUp(s.dict, strings.Fields(s.phrase))
	}
	return s, err
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	info := engines.Info{
		Version:        version,
		Runtime:        "libpocketsphinx",
		FrameLength:    frameLength,
		Nested:         true,
		Sweep:          []float64{1e20, 1e15, 1e10, 1e5, 1, 1e-5, 1e-10, 1e-15, 1e-20, 1e-30},
		DefaultSetting: 1e-10,
		Options:        map[string]string{"dictionary": cmp.Or(c.Options["dictionary"], "phrase")},
	}
	var pronunciations []string
	for _, e := range s.entries {
		pronunciations = append(pronunciations, e.word+" "+e.phones)
	}
	info.Options["phrase"], info.Options["pronunciations"] = s.phrase, strings.Join(pronunciations, "; ")
	if info.Files, err = disk.Digests(map[string]string{"library": s.lib.Path}); err != nil {
		return info, err
	}
	parts, err := os.ReadDir(s.model)
	if err != nil {
		return info, err
	}
	for _, part := range parts {
		if !part.IsDir() {
			info.Paths = append(info.Paths, filepath.Join(s.model, part.Name()))
		}
	}
	info.Files["model"], err = disk.Digest(info.Paths...)
	return info, err
}

func open(c engines.Config, threshold float64) (engines.Engine, error) {
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	dict, err := memoryFile("dictionary", s.writeDictionary)
	if err != nil {
		return nil, err
	}
	defer dict.Close()
	search, target := "-keyphrase", s.phrase
	if s.phrase == spelledWord && len(s.entries) > 1 {
		list, err := memoryFile("keyword list", s.writeAlternatives)
		if err != nil {
			return nil, err
		}
		defer list.Close()
		search, target = "-kws", pathOf(list)
	}
	d, err := s.lib.Start(s.model, pathOf(dict), search, target, threshold)
	if err != nil {
		return nil, err
	}
	// The library drops an entry with a phone that the model lacks, and then never fires.
	for _, e := range s.entries {
		if !d.Knows(e.word) {
			_ = d.Close()
			return nil, fmt.Errorf("%w: the acoustic model lacks one of the phones %q", engines.ErrOption, e.phones)
		}
	}
	return d, nil
}
