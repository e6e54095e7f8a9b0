package engines_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
)

// loudness scores a frame by its highest sample, and so takes any sound for the keyword.
type loudness struct{}

func (loudness) Process(frame []int16) (float64, error) { return float64(slices.Max(frame)), nil }
func (loudness) Close() error                           { return nil }

// Workers are this program started again, and know only what init registers.
func init() {
	engines.Register(engines.Definition{
		Name:    "loudness",
		Licence: "Apache-2.0",
		Setting: engines.Setting{Help: "least sample value; smaller is more sensitive", Min: 0, Max: 32768},
		Describe: func(engines.Config) (engines.Info, error) {
			return engines.Info{
				Version:        "1", // change it whenever the scores would
				Runtime:        "go",
				FrameLength:    160,
				Scores:         true,
				Sweep:          []float64{32768, 1000},
				DefaultSetting: 1000,
			}, nil
		},
		Open: func(engines.Config, float64) (engines.Engine, error) { return loudness{}, nil },
	})
}

// This program adds an engine, and measures it on the embedded sample.
func Example() {
	worker.Main()

	out, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	opts := bench.Options{Engines: []engines.Spec{{Name: "loudness"}}, Out: out}
	opts.Keyword, opts.Corpus = bench.Sample()
	opts.Corpus.Noise = nil
	results, err := bench.Run(context.Background(), opts)
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)

	for _, p := range results.Curves[0].Points {
		fmt.Printf("at %g it misses %.0f%%; false alarms: %t\n", p.Setting, 100*p.MissRate, p.FalseAlarms > 0)
	}
	// Output:
	// at 32768 it misses 100%; false alarms: false
	// at 1000 it misses 0%; false alarms: true
}
