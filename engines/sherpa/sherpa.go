// Package sherpa registers sherpa-onnx's keyword spotter, a small speech
// recogniser that listens for any phrase with no training.
package sherpa

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/native"
)

const (
	name = "sherpa"
	// version is pinned, because the library's structures change between releases.
	version = "1.13.8"
)

func init() {
	engines.Register(engines.Definition{
		Name:    name,
		Licence: "Apache-2.0; its library also holds GPL-3.0 code from espeak-ng",
		// The library takes a threshold of 0 to mean its default.
		Setting: engines.Setting{Help: "keyword threshold; smaller is more sensitive", Min: 0.001, Max: 1},
		Options: []engines.Option{
			{Name: "phrase", Help: `the keyword as it sounds, such as "are two dee two"`},
			{Name: "spelling", Help: `the keyword in the model's tokens, such as "▁A LE X A"`},
			{Name: "boost", Help: "the score that each of the keyword's tokens gains in the search (default 1)"},
			{Name: "model", Path: true, Help: "a folder with a streaming transducer's encoder, decoder and joiner, in place of the English model"},
			{Name: "tokens", Path: true, Help: "the model's list of tokens (default: tokens.txt in its folder)"},
		},
		Describe:  describe,
		Open:      open,
		Inventory: inventory,
	})
}

func inventory(home string) (engines.Inventory, error) {
	have := engines.Inventory{Version: version, AnyKeyword: "any phrase"}
	if _, err := findModel(engines.Config{Home: home}); err != nil {
		have.AnyKeyword = "model=DIR"
	}
	_, err := installedLibrary(home)
	return have, err
}

func installedLibrary(home string) (*library, error) {
	dir := disk.EngineDir(home, name)
	if !native.Holds(dir, libraryFile) {
		return nil, install.NotInstalled(home, name)
	}
	lib, err := load(filepath.Join(dir, libraryFile))
	if err != nil {
		return nil, fmt.Errorf("%w; to repair it run: piwwbench engines install %s", err, name)
	}
	return lib, nil
}

type setup struct {
	lib   *library
	model modelFiles
	// spelling is the keyword's tokens, with spaces between them. The model has every one.
	spelling string
	boost    float64
}

func configure(c engines.Config) (s *setup, err error) {
	s = &setup{}
	if s.boost, err = c.Factor("boost"); err != nil {
		return nil, err
	}
	if c.Options["phrase"] != "" && c.Options["spelling"] != "" {
		return nil, fmt.Errorf("%w: give phrase= or spelling=, not both", engines.ErrOption)
	}
	if s.lib, err = installedLibrary(c.Home); err != nil {
		return nil, err
	}
	if s.model, err = findModel(c); err != nil {
		return nil, err
	}
	list, err := os.ReadFile(s.model.tokens)
	if err != nil {
		return nil, fmt.Errorf("%w: tokens: %w", engines.ErrOption, err)
	}
	tokens, err := parseTokens(string(list))
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", engines.ErrOption, s.model.tokens, err)
	}
	if given := c.Options["spelling"]; given != "" {
		s.spelling, err = tokens.check(given)
	} else {
		s.spelling, err = tokens.spell(cmp.Or(c.Options["phrase"], c.Keyword))
	}
	return s, err
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	m := s.model
	files, err := disk.Digests(map[string]string{
		"library": s.lib.path, "encoder": m.encoder, "decoder": m.decoder, "joiner": m.joiner, "tokens": m.tokens,
	})
	return engines.Info{
		Version:        version,
		Runtime:        "libsherpa-onnx+onnxruntime",
		FrameLength:    1280,
		Nested:         true,
		Sweep:          []float64{0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.1, 0.05},
		DefaultSetting: 0.25,
		Options:        map[string]string{"spelling": s.spelling, "boost": strconv.FormatFloat(s.boost, 'g', -1, 64)},
		Files:          files,
		Paths:          []string{m.encoder, m.decoder, m.joiner, m.tokens},
	}, err
}

func open(c engines.Config, threshold float64) (engines.Engine, error) {
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	return s.lib.start(s, threshold)
}
