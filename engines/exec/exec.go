// Package exec lets any program be an engine, through the protocol on its standard
// input and output that docs/plugins.md gives. Importing it registers the engine.
package exec

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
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
		Secrets:  secrets,
		Hide:     hide,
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
	dir := c.Options["dir"]
	argv, _ := words(c.Options["command"]) // start reports what is wrong with it
	loaded := argumentSources(dir, argv[min(1, len(argv)):])
	p, err := start(c, nil)
	if err != nil {
		return engines.Info{}, err
	}
	_ = p.Close()
	h := p.hello
	// Nothing is known of what an interpreter or "docker run" starts, unless an argument or the hello says.
	opaque := len(argv) > 1 && !strings.Contains(argv[0], "/") && len(loaded)+len(h.Files) == 0 && h.Version == ""
	loaded["program"] = source{path: inDir(dir, p.cmd.Path)}
	for role, path := range h.Files {
		loaded["file "+role] = source{path: inDir(dir, path)}
	}
	info := engines.Info{
		Version:      cmp.Or(h.Version, "unknown"),
		Runtime:      cmp.Or(h.Runtime, filepath.Base(p.cmd.Path)),
		FrameLength:  h.FrameLength,
		Scores:       h.Scores,
		Sweep:        h.Sweep,
		Note:         h.Note,
		Unidentified: opaque,
		Measured:     engines.MeasuredPlugin,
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
	if info.Scores {
		info.Sweep = slices.Sorted(slices.Values(info.Sweep))
		slices.Reverse(info.Sweep)
	}
	err = loaded.identify(&info)
	return info, err
}

// probabilities are thresholds from 0.9999 down to 0.018, evenly spaced by logit.
func probabilities() (sweep []float64) {
	for logit := 9.0; logit >= -4; logit -= 0.25 {
		sweep = append(sweep, math.Round(1e6/(1+math.Exp(-logit)))/1e6)
	}
	return sweep
}
