package bench_test

import (
	"context"
	"fmt"
	"os"

	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/template"
	"github.com/piwwbench/piwwbench/harness/bench"
)

// This benchmarks the built-in engine on the embedded sample. The program's
// main must begin with worker.Main.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	opts := bench.Options{Out: dir, Engines: []engines.Spec{{Name: "template", Settings: []float64{0.7, 0.8}}}}
	opts.Keyword, opts.Corpus = bench.Sample()
	results, err := bench.Run(context.Background(), opts)
	if err != nil {
		panic(err)
	}
	for _, c := range results.Curves {
		fmt.Println(c.Engine, c.Condition, len(c.Points), "points")
	}
	// Output:
	// template clean 2 points
	// template noisy-10db 2 points
}
