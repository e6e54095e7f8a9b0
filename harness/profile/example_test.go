package profile_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/template"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
)

func Example() {
	worker.Main()

	keyword, sample := bench.Sample()
	speech, _, err := profile.Load(sample.Background, 2*time.Second)
	if err != nil {
		log.Fatal(err)
	}
	p, err := profile.Run(context.Background(), profile.Options{
		Keyword: keyword, Engines: []engines.Spec{{Name: "template"}}, Audio: speech, Runs: 1,
	})
	if err != nil {
		log.Fatal(err)
	}
	cost := p.CostOf("template")
	fmt.Printf("%d frames of %s; faster than real time: %t\n", cost.Frames.Count, p.Audio, cost.RealTimeFactor < 1)
	// Output: 100 frames of sample/background; faster than real time: true
}
