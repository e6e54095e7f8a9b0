package main

import (
	"slices"

	"github.com/piwwbench/piwwbench/engines"
)

// clap fires on a frame that is louder than its setting.
type clap struct{ threshold int16 }

func (c clap) Process(frame []int16) (float64, error) {
	if slices.Max(frame) > c.threshold {
		return 1, nil
	}
	return 0, nil
}

func (clap) Close() error { return nil }

func init() {
	engines.Register(engines.Definition{
		Name:    "clap",
		Licence: "Apache-2.0",
		Setting: engines.Setting{Help: "sample value to exceed; smaller is more sensitive", Min: 0, Max: 32767},
		Describe: func(engines.Config) (engines.Info, error) {
			return engines.Info{Version: "1", Runtime: "go", FrameLength: 160, Sweep: []float64{20000, 5000}, DefaultSetting: 20000}, nil
		},
		Open: func(_ engines.Config, setting float64) (engines.Engine, error) { return clap{int16(setting)}, nil },
	})
}
