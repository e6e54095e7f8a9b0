// Package microwakeword registers microWakeWord, the engine of ESPHome's voice
// satellites. It runs the ordinary manifests and TensorFlow Lite files, of
// versions 1 and 2, in Go and with upstream's integer arithmetic.
package microwakeword

import (
	"fmt"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/internal/model"
)

const (
	name = "microwakeword"
	// version changes whenever scores would.
	version = "1"
	// frameLength is 10 ms, on which the rows of both generations end.
	frameLength = 160
)

func init() {
	engines.Register(engines.Definition{
		Name:    name,
		Licence: "Apache-2.0",
		Setting: engines.Setting{Help: "probability cutoff; smaller is more sensitive", Min: 0, Max: 1},
		Options: append([]engines.Option{
			{Name: "model", Path: true, Help: "a manifest (.json), or a model (.tflite)"},
			{Name: "version", Help: "the generation of the installed model: 2 (default) or 1"},
			{Name: "quantiser", Help: "whose rounding of the features to use: pymicro (default) or esphome"},
		}, deploy.Knobs(name)...),
		ModelTypes:   []string{".json", ".tflite"},
		Describe:     describe,
		Open:         open,
		OpenTogether: openTogether,
		Inventory:    inventory,
	})
}

type setup struct {
	*source
	detector *detector
	options  map[string]string
	// unsmoothed is that of the configuration.
	unsmoothed bool
}

func configure(c engines.Config) (*setup, error) {
	quantiser, err := c.Choice("quantiser", pymicro, esphome)
	if err != nil {
		return nil, err
	}
	generation, err := c.Choice("version", "2", "1")
	if err != nil {
		return nil, err
	}
	s := &setup{options: map[string]string{"quantiser": quantiser}, unsmoothed: c.Unsmoothed}
	if c.Voice {
		file, err := voiceManifest(c)
		if err != nil {
			return nil, err
		}
		return s, s.load(file, quantiser)
	}
	if file := c.Options["model"]; file != "" {
		if c.Options["version"] != "" {
			return nil, fmt.Errorf("%w: version= chooses among the installed models; with model=, the manifest gives the version", engines.ErrOption)
		}
		if _, err := model.Given(c, "model"); err != nil {
			return nil, err
		}
		return s, s.load(file, quantiser)
	}
	s.options["version"] = generation
	set, err := installed(c.Home, generation)
	if err != nil {
		return nil, err
	}
	file, err := set.For(name, c.Keyword)
	if err != nil {
		return nil, err
	}
	return s, s.load(file, quantiser)
}

func (s *setup) load(file, quantiser string) (err error) {
	if s.source, err = read(file); err != nil {
		return err
	}
	if s.detector, err = newDetector(s.data, s.manifest, quantiser); err != nil {
		return fmt.Errorf("%s: %w", s.modelPath, err)
	}
	// Both generations have models of one row, and the wrong step would give a wrong figure.
	if s.manifestPath == "" && s.detector.net.Input.Shape[1] == 1 {
		return fmt.Errorf("%s takes one row at a time, so its feature step may be 10 or 20 ms: give its manifest", s.modelPath)
	}
	if !s.unsmoothed {
		return nil
	}
	if s.step*audio.SampleRate/1000%frameLength != 0 {
		return fmt.Errorf("%w: its feature step of %d ms is not a multiple of 10", engines.ErrCannotRun, s.step)
	}
	s.detector.unsmoothed = true
	s.options["output"] = "unsmoothed"
	return nil
}

// network is nil unless the outputs are given as they are.
func (s *setup) network() *engines.Network {
	if !s.unsmoothed {
		return nil
	}
	net := s.detector.net
	rows := net.Input.Shape[1]
	return &engines.Network{Step: int64(rows * s.step * audio.SampleRate / 1000), Rows: rows, Window: s.window, Scale: float64(net.Output.Scale), Floats: net.Floats}
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	note := "run by piwwbench's own code, so its CPU and memory are not upstream's on TensorFlow Lite"
	if s.manifestPath == "" {
		note += fmt.Sprintf("; no manifest, so cutoff %g, a window of %d and a step of %d ms are assumed", s.cutoff, s.window, s.step)
	}
	return engines.Info{
		Version:        version,
		Runtime:        "native",
		Paths:          s.paths,
		FrameLength:    frameLength,
		Scores:         true,
		Sweep:          s.detector.sweep(s.cutoff),
		DefaultSetting: s.cutoff,
		Options:        s.options,
		Files:          s.hashes,
		Note:           note,
		Network:        s.network(),
		Shares:         fmt.Sprintf("features every %d ms", s.step),
	}, nil
}

func open(c engines.Config, _ float64) (engines.Engine, error) {
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	return s.detector, nil
}

func inventory(root string) (engines.Inventory, error) {
	set, err := installed(root, "2")
	return engines.Inventory{Version: version, Keywords: set.Keywords(), AnyKeyword: "model=FILE"}, err
}
