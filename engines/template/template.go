// Package template registers a small engine that needs nothing installed: it
// matches the stream against a few recordings of the word. It is a baseline to
// measure real engines against, not one to ship.
package template

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/sample"
)

const (
	// version changes whenever scores would.
	version       = "1"
	maxRecordings = 50
	maxRecording  = 10 * time.Second
)

func init() {
	engines.Register(engines.Definition{
		Name:    "template",
		Licence: "Apache-2.0 (built in)",
		Setting: engines.Setting{Help: "least similarity to a recording; smaller is more sensitive", Min: 0, Max: 1},
		Options: []engines.Option{
			{Name: "enroll", Path: true, Help: fmt.Sprintf("a folder of 1 to %d recordings of the word, none of them among the positives", maxRecordings)},
		},
		Describe: describe,
		Open:     open,
		Inventory: func(string) (engines.Inventory, error) {
			return engines.Inventory{Version: version, Keywords: []string{sample.Keyword}, AnyKeyword: "enroll=DIR"}, nil
		},
	})
}

// An enrolment is what the engine makes of its recordings.
type enrolment struct {
	matchers []*matcher
	// hashes are of the recordings' samples, and paths are their files.
	hashes, paths []string
	// centred is true if a recording's DC offset had to be taken out.
	centred bool
}

func enrol(c engines.Config) (e enrolment, err error) {
	var set *dataset.Dataset
	switch dir := c.Options["enroll"]; {
	case dir != "":
		set, err = dataset.List(dir)
	case c.Keyword == sample.Keyword:
		set, err = dataset.FromFS("sample/enroll", sample.Folder("enroll"))
	default:
		return e, fmt.Errorf("%w for %q: give a folder of recordings with template:enroll=DIR", engines.ErrNoModel, c.Keyword)
	}
	if err != nil {
		return e, fmt.Errorf("%w: enroll: %w", engines.ErrOption, err)
	}
	if n := len(set.Clips); n == 0 || n > maxRecordings {
		return e, fmt.Errorf("%w: enroll: %s has %d recordings; it needs 1 to %d", engines.ErrOption, set.Name, n, maxRecordings)
	}
	for _, clip := range set.Clips {
		samples, err := set.Load(clip, maxRecording)
		if err != nil {
			return e, fmt.Errorf("%w: enroll: %s: %w", engines.ErrOption, set.File(clip), err)
		}
		e.hashes = append(e.hashes, pcm.Hash(samples))
		if offset := pcm.Offset(samples); hidesEdges(offset, samples) {
			pcm.Subtract(samples, offset)
			e.centred = true
		}
		word := spokenPart(samples)
		if len(word) < minWordFrames {
			return e, fmt.Errorf("%w: enroll: %s holds no word", engines.ErrOption, set.File(clip))
		}
		e.matchers = append(e.matchers, newMatcher(word))
		if set.Root != "" {
			e.paths = append(e.paths, filepath.Join(set.Root, clip.Path))
		}
	}
	return e, nil
}

func describe(c engines.Config) (engines.Info, error) {
	e, err := enrol(c)
	if err != nil {
		return engines.Info{}, err
	}
	hashes := slices.Sorted(slices.Values(e.hashes))
	var options map[string]string
	if e.centred {
		options = map[string]string{"offset": "removed"}
	}
	note := "a baseline, enrolled on synthetic voices; not an engine to ship"
	if c.Options["enroll"] != "" {
		note = fmt.Sprintf("a baseline, enrolled on %d recordings; not an engine to ship", len(hashes))
	}
	// Even steps in logit, from 0.95 to 0.5.
	var sweep []float64
	for step := 60; step >= 0; step-- {
		sweep = append(sweep, math.Round(1000/(1+math.Exp(-float64(step)/20)))/1000)
	}
	return engines.Info{
		Version:        version,
		Runtime:        "go",
		FrameLength:    hop,
		Scores:         true,
		Sweep:          sweep,
		DefaultSetting: 0.75,
		Files:          map[string]string{"recordings": fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(hashes, ""))))},
		Options:        options,
		Paths:          e.paths,
		Enrolled:       hashes,
		Note:           note,
	}, nil
}

type engine struct {
	features *mfcc
	matchers []*matcher
}

func open(c engines.Config, _ float64) (engines.Engine, error) {
	e, err := enrol(c)
	if err != nil {
		return nil, err
	}
	return &engine{newMFCC(), e.matchers}, nil
}

func (e *engine) Process(frame []int16) (float64, error) {
	v := e.features.next(frame)
	var best float64
	for _, m := range e.matchers {
		best = max(best, m.next(&v))
	}
	// Four decimals are all that a sweep can use, and keep stored scores short.
	return math.Round(best*1e4) / 1e4, nil
}

func (e *engine) Close() error { return nil }
