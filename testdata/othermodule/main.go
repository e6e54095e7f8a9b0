// This program is a module of its own, and so reaches only the exported API. It
// adds an engine and two datasets, and benchmarks the one on the others.
package main

import (
	"context"
	"log"
	"os"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func main() {
	worker.Main()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	claps, err := bangs("claps", 30000, 25000, 22000, 10000)
	if err != nil {
		return err
	}
	knocks, err := bangs("knocks", 8000, 1000)
	if err != nil {
		return err
	}
	results, err := bench.Run(context.Background(), bench.Options{
		Keyword: "clap",
		Corpus:  corpus.Options{Positives: []*dataset.Dataset{claps}, Background: []*dataset.Dataset{knocks}},
		Out:     "run",
	})
	if err != nil {
		return err
	}
	if err := report.Table(os.Stdout, results); err != nil {
		return err
	}
	return results.Failure()
}
