// Package porcupine registers Picovoice's Porcupine: version 1.9, which needs
// no key, or a library of the user's own up to version 4.
package porcupine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/internal/model"
	"github.com/piwwbench/piwwbench/internal/disk"
)

const name = "porcupine"

// keyVariable holds the access key. It is never an option, because options are
// stored with results and show in process listings.
const keyVariable = "PICOVOICE_ACCESS_KEY"

func init() {
	engines.Register(engines.Definition{
		Name:    name,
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

type setup struct {
	lib   *library
	files map[string]string // library, params and model
	key   string
}

func configure(c engines.Config) (*setup, error) {
	files, err := findFiles(c)
	if err != nil {
		return nil, err
	}
	s := &setup{files: files}
	if s.lib, err = load(files["library"]); err != nil {
		return nil, err
	}
	if s.lib.major >= 2 {
		s.key, err = accessKey(c)
	}
	return s, err
}

func findFiles(c engines.Config) (files map[string]string, err error) {
	dir := disk.EngineDir(c.Home, name)
	files = map[string]string{"library": filepath.Join(dir, "libpv_porcupine.so"), "params": filepath.Join(dir, "porcupine_params.pv")}
	for _, role := range []string{"library", "params", "model"} {
		path, err := model.Given(c, role)
		switch {
		case err != nil:
			return nil, err
		case role == "model" && filepath.Ext(path) == ".pv":
			files["params"] = path // Picovoice calls the parameter file the model
		case path != "":
			files[role] = path
		}
	}
	switch {
	case !exists(files["library"]):
		err = install.NotInstalled(c.Home, name)
	case !exists(files["params"]):
		err = fmt.Errorf("%w: library= needs params=, the porcupine_params.pv of the same release", engines.ErrOption)
	case files["model"] == "":
		files["model"], err = installed(c.Home).For(name, c.Keyword)
	}
	return files, err
}

func installed(root string) model.Set {
	return model.In(filepath.Join(disk.EngineDir(root, name), "keywords"), ".ppn")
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

func inventory(dir string) (engines.Inventory, error) {
	s, err := configure(engines.Config{Keyword: "porcupine", Home: dir})
	if err != nil {
		return engines.Inventory{}, err
	}
	return engines.Inventory{Version: s.lib.version, Keywords: installed(dir).Keywords(), AnyKeyword: "model=FILE"}, nil
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	files, err := disk.Digests(s.files)
	return engines.Info{
		Version:        s.lib.version,
		Runtime:        "libpv_porcupine",
		FrameLength:    s.lib.frameLength,
		Nested:         true,
		Sweep:          []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1},
		DefaultSetting: 0.5,
		Files:          files,
		Paths:          slices.Sorted(maps.Values(s.files)),
	}, err
}

func open(c engines.Config, sensitivity float64) (engines.Engine, error) {
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	return s.lib.start(s.key, s.files["params"], s.files["model"], sensitivity)
}
