package corpus_test

import (
	"context"
	"fmt"
	"log"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/sample"
)

func Example() {
	// For a folder on disk, use dataset.Open.
	folder := func(name string) []*dataset.Dataset {
		set, err := dataset.FromFS(name, sample.Folder(name))
		if err != nil {
			log.Fatal(err)
		}
		return []*dataset.Dataset{set}
	}
	plan, err := corpus.New(corpus.Options{Positives: folder("positives"), Background: folder("background"), Noise: folder("noise"), Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	segment, err := plan.Render(context.Background(), 0, corpus.Condition{Noisy: true, SNR: 10})
	if err != nil {
		log.Fatal(err)
	}
	defer segment.Close()
	fmt.Println(plan.Segments(), "segments; the first keyword starts at", audio.Seconds(segment.Keywords[0].Start), "s")
	// Output: 2 segments; the first keyword starts at 12.5 s
}
