// Package exec lets any program be an engine, through the protocol on its standard
// input and output that docs/plugins.md gives. Importing it registers the engine.
package exec

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/digest"
)

func init() {
	engines.Register(engines.Definition{
		Name:    "exec",
		Licence: "that of the plug-in and its model",
		Setting: engines.Setting{Help: "a threshold on the plug-in's scores, or else its own knob", Min: -1e100, Max: 1e100},
		Options: []engines.Option{
			{Name: "command", Help: "the program and its arguments; quotes group words, and no shell runs", Required: true},
			{Name: "dir", Help: "the folder that it runs in; by default the current one, or that of the file that names it", Path: true},
		},
		Describe: describe,
		Open: func(c engines.Config, setting float64) (engines.Engine, error) {
			return start(c, &setting)
		},
		Inventory: func(string) (engines.Inventory, error) {
			return engines.Inventory{Version: strconv.Itoa(protocol), AnyKeyword: "those of the program in command="}, nil
		},
		RelativeTo: func(options map[string]string, dir string) {
			if options["command"] != "" && options["dir"] == "" {
				options["dir"] = dir
			}
		},
	})
}

func describe(c engines.Config) (engines.Info, error) {
	p, err := start(c, nil)
	if err != nil {
		return engines.Info{}, err
	}
	defer p.Close()
	h := p.hello
	info := engines.Info{
		Version:     cmp.Or(h.Version, "unknown"),
		Runtime:     cmp.Or(h.Runtime, filepath.Base(p.cmd.Path)),
		FrameLength: h.FrameLength,
		Scores:      h.Scores,
		Sweep:       h.Sweep,
		Note:        h.Note,
		Measured:    engines.MeasuredPlugin,
	}
	switch {
	case len(h.Sweep) > 0:
		info.DefaultSetting = h.Sweep[len(h.Sweep)/2]
	case h.Scores:
		info.Sweep, info.DefaultSetting = probabilities(), 0.5
	default:
		info.Sweep, info.NoSetting = []float64{0}, "the plug-in decides, and its hello has no sweep"
	}
	if h.DefaultSetting != nil && info.NoSetting == "" {
		info.DefaultSetting = *h.DefaultSetting
	}
	if info.Scores && !slices.IsSortedFunc(info.Sweep, func(a, b float64) int { return cmp.Compare(b, a) }) {
		info.Sweep = slices.Sorted(slices.Values(info.Sweep))
		slices.Reverse(info.Sweep)
	}
	info.Files, err = p.hashes()
	return info, err
}

// probabilities are thresholds from 0.9999 down to 0.018, evenly spaced by logit.
func probabilities() (sweep []float64) {
	for logit := 9.0; logit >= -4; logit -= 0.25 {
		sweep = append(sweep, math.Round(1e6/(1+math.Exp(-logit)))/1e6)
	}
	return sweep
}

// hashes covers the program, the arguments that name files, and the files that the hello lists.
func (p *plugin) hashes() (map[string]string, error) {
	inDir := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(p.cmd.Dir, path)
	}
	paths := map[string]string{"program": inDir(p.cmd.Path)}
	for _, arg := range p.cmd.Args[1:] {
		_, value, _ := strings.Cut(arg, "=")
		for _, path := range []string{arg, value} {
			if stat, err := os.Stat(inDir(path)); err == nil && stat.Mode().IsRegular() {
				paths["argument "+path] = inDir(path)
			}
		}
	}
	for role, path := range p.hello.Files {
		paths["file "+role] = inDir(path)
	}
	sums, err := digest.Files(paths)
	if err != nil {
		return nil, fmt.Errorf("hashing the plug-in's files: %w", err)
	}
	return sums, nil
}
