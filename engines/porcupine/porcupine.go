// Package porcupine registers Picovoice's Porcupine: version 1.9, which needs
// no key, or a library of the user's own up to version 4.
package porcupine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/digest"
	"github.com/piwwbench/piwwbench/internal/home"
)

// keyVariable holds the access key. It is never an option, because options are
// stored with results and show in process listings.
const keyVariable = "PICOVOICE_ACCESS_KEY"

func init() {
	engines.Register(engines.Definition{
		Name:    "porcupine",
		Licence: "Apache-2.0 (version 1.9)",
		Setting: engines.Setting{Help: "sensitivity; larger is more sensitive", Min: 0, Max: 1},
		Options: []engines.Option{
			{Name: "model", Path: true, Help: "a keyword file (.ppn) for this platform and library version"},
			{Name: "library", Path: true, Help: "your own libpv_porcupine.so"},
			{Name: "params", Path: true, Help: "the parameter file (.pv) that goes with the library"},
			{Name: "key_file", Path: true, Help: "a file holding the access key for version 2 and later (default: $" + keyVariable + ")"},
		},
		Describe:  describe,
		Open:      open,
		Inventory: inventory,
		Secrets: func(c engines.Config) []string {
			key, _ := accessKey(c)
			return []string{key}
		},
	})
}

var errNotInstalled = fmt.Errorf("%w: run: piwwbench engines install porcupine", engines.ErrNotInstalled)

type setup struct {
	lib   *library
	files map[string]string // library, params and model
	key   string
}

func configure(c engines.Config) (*setup, error) {
	dir := home.Engine(c.Home, "porcupine")
	files := map[string]string{
		"library": filepath.Join(dir, "libpv_porcupine.so"),
		"params":  filepath.Join(dir, "porcupine_params.pv"),
		"model":   filepath.Join(dir, "keywords", filepath.Base(c.Keyword+".ppn")),
	}
	for _, role := range []string{"library", "params", "model"} {
		if given := c.Options[role]; given != "" {
			path, err := filepath.Abs(given) // dlopen would search for a bare name
			if err == nil {
				_, err = os.Stat(path)
			}
			if err != nil {
				return nil, fmt.Errorf("%w: %s: %w", engines.ErrOption, role, err)
			}
			// Picovoice calls the parameter file the model.
			if role == "model" && filepath.Ext(path) == ".pv" {
				role = "params"
			}
			files[role] = path
		}
	}
	if !exists(files["library"]) {
		return nil, errNotInstalled
	}
	if !exists(files["params"]) {
		return nil, fmt.Errorf("%w: library= needs params=, the porcupine_params.pv of the same release", engines.ErrOption)
	}
	if !exists(files["model"]) {
		return nil, fmt.Errorf("%w for %q: Porcupine comes with %s; give your own with porcupine:model=FILE.ppn",
			engines.ErrNoModel, c.Keyword, cmp.Or(strings.Join(keywords(dir), ", "), "none"))
	}
	s := &setup{files: files}
	var err error
	if s.lib, err = load(files["library"]); err != nil {
		return nil, err
	}
	if s.lib.major >= 2 {
		s.key, err = accessKey(c)
	}
	return s, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func accessKey(c engines.Config) (string, error) {
	key := os.Getenv(keyVariable)
	if path := c.Options["key_file"]; path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", fmt.Errorf("%w: key_file: %w", engines.ErrOption, err)
		}
		key = strings.TrimPrefix(string(text), "\ufeff")
	}
	if key = strings.TrimSpace(key); key == "" {
		return "", errors.New("this version of Porcupine needs an access key: set " + keyVariable + " or give key_file=FILE")
	}
	return key, nil
}

func keywords(dir string) []string {
	entries, _ := os.ReadDir(filepath.Join(dir, "keywords"))
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".ppn"))
	}
	return names
}

func inventory(dir string) (engines.Inventory, error) {
	s, err := configure(engines.Config{Keyword: "porcupine", Home: dir})
	if err != nil {
		return engines.Inventory{}, err
	}
	return engines.Inventory{Version: s.lib.version, Keywords: keywords(home.Engine(dir, "porcupine")), AnyKeyword: "model=FILE"}, nil
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	files, err := digest.Files(s.files)
	return engines.Info{
		Version:        s.lib.version,
		Runtime:        "libpv_porcupine",
		FrameLength:    s.lib.frameLength,
		Sweep:          []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1},
		DefaultSetting: 0.5,
		Files:          files,
	}, err
}

func open(c engines.Config, sensitivity float64) (engines.Engine, error) {
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	return s.lib.start(s.key, s.files["params"], s.files["model"], sensitivity)
}
