// This program is built as a module of its own, which can reach only the
// exported API. It benchmarks an engine that never or always fires.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
)

type coin float64

func (c coin) Process([]int16) (float64, error) { return float64(c), nil }
func (c coin) Close() error                     { return nil }

func init() {
	engines.Register(engines.Definition{
		Name:    "coin",
		Setting: engines.Setting{Min: 0, Max: 1},
		Describe: func(engines.Config) (engines.Info, error) {
			return engines.Info{Version: "1", Runtime: "go", FrameLength: 1600, Sweep: []float64{0, 1}}, nil
		},
		Open: func(_ engines.Config, setting float64) (engines.Engine, error) { return coin(setting), nil },
	})
}

func main() {
	worker.Main()
	opts := bench.Options{Out: os.Args[1]}
	opts.Keyword, opts.Corpus = bench.Sample()
	opts.Corpus.Noise = nil
	results, err := bench.Run(context.Background(), opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range results.Curves {
		for _, p := range c.Points {
			switch {
			case p.Hits == 0 && p.FalseAlarms == 0:
				fmt.Printf("%s at %g: no hits, no false alarms\n", c.Engine, p.Setting)
			case p.Misses == 0 && p.FalseAlarms > 0:
				fmt.Printf("%s at %g: no misses, false alarms\n", c.Engine, p.Setting)
			}
		}
	}
}
