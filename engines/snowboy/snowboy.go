// Package snowboy registers KITT.AI's Snowboy, with universal and personal models.
package snowboy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/internal/model"
	"github.com/piwwbench/piwwbench/internal/disk"
)

const (
	name    = "snowboy"
	version = "1.3.1"
)

// needFrontend lists the universal models that were trained behind Snowboy's front end.
var needFrontend = []string{"alexa", "computer", "jarvis", "view glass"}

func init() {
	engines.Register(engines.Definition{
		Name:    name,
		Licence: "Apache-2.0; its models other than snowboy.umdl may not be redistributed",
		Setting: engines.Setting{Help: "sensitivity; larger is more sensitive", Min: 0, Max: 1},
		Options: []engines.Option{
			{Name: "model", Path: true, Help: "a universal (.umdl) or personal (.pmdl) model"},
			{Name: "frontend", Help: "true or false: Snowboy's gain control and noise suppression (default: as its makers advise for the model)"},
			{Name: "gain", Help: "a factor applied to the audio (default 1)"},
			{Name: "blas", Path: true, Help: "the BLAS library (default: the libblas.so.3 that came with the engine, or else the system's)"},
		},
		Describe: describe,
		Open:     open,
		Inventory: func(dir string) (engines.Inventory, error) {
			_, err := configure(engines.Config{Keyword: "snowboy", Home: dir})
			models, _ := installed(dir)
			return engines.Inventory{Version: version, Keywords: models.Keywords(), AnyKeyword: "model=FILE"}, err
		},
	})
}

type setup struct {
	lib             *library
	resource, model string
	frontend        bool
	gain            float64
}

// expiredJarvis is the SHA-256 of the jarvis.umdl in Snowboy's package. Its
// licence has run out, and the library aborts the process on loading it.
const expiredJarvis = "a169b3e378e84349873edba4eb28640068fbc04a7d24dbb2badd866b34465e9d"

// installed returns the models that can be loaded, and whether that of "jarvis" is left out for having expired.
func installed(root string) (models model.Set, expired bool) {
	models = model.In(disk.EngineDir(root, name), ".umdl")
	if sum, err := disk.Digest(models["jarvis"]); err == nil && sum == expiredJarvis {
		delete(models, "jarvis")
		return models, true
	}
	return models, false
}

func installedModel(c engines.Config) (string, error) {
	models, expired := installed(c.Home)
	if expired && c.Keyword == "jarvis" {
		return "", fmt.Errorf("%w for %q: the licence of the one that it comes with has expired; give your own with %s:model=FILE", engines.ErrNoModel, c.Keyword, name)
	}
	return models.For(name, c.Keyword)
}

func configure(c engines.Config) (s *setup, err error) {
	dir := disk.EngineDir(c.Home, name)
	s = &setup{resource: filepath.Join(dir, "common.res")}
	personal := strings.EqualFold(filepath.Ext(c.Options["model"]), ".pmdl")
	if s.frontend, err = c.Bool("frontend", !personal && slices.Contains(needFrontend, c.Keyword)); err != nil {
		return nil, err
	}
	if s.gain, err = c.Factor("gain"); err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.resource); err != nil {
		return nil, install.NotInstalled(c.Home, name)
	}
	if s.model, err = model.Given(c, "model"); err == nil && s.model == "" {
		s.model, err = installedModel(c)
	}
	if err != nil {
		return nil, err
	}
	s.lib, err = load(dir, c.Options["blas"])
	return s, err
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	files, err := disk.Digests(map[string]string{"model": s.model, "resource": s.resource})
	return engines.Info{
		Version:        version,
		Runtime:        "libsnowboy+" + s.lib.blasName(),
		FrameLength:    512,
		Nested:         true,
		Sweep:          []float64{0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8},
		DefaultSetting: 0.5,
		Options: map[string]string{
			"frontend": strconv.FormatBool(s.frontend),
			"gain":     strconv.FormatFloat(s.gain, 'g', -1, 64),
			"blas":     s.lib.blas,
		},
		Files: files,
	}, err
}

func open(c engines.Config, sensitivity float64) (engines.Engine, error) {
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	// Snowboy splits its list of models at commas, so it gets a name that has none.
	file, err := os.Open(s.model)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if strings.Contains(s.model, ",") {
		s.model = fmt.Sprintf("/proc/self/fd/%d", file.Fd())
	}
	return s.lib.start(s, sensitivity), nil
}
