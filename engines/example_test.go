package engines_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/worker"
)

// energy fires on any frame with a sample above its setting.
type energy struct{ least int16 }

func (e energy) Close() error { return nil }

func (e energy) Process(frame []int16) (float64, error) {
	if slices.Max(frame) > e.least {
		return 1, nil
	}
	return 0, nil
}

func init() {
	engines.Register(engines.Definition{
		Name:    "energy",
		Licence: "Apache-2.0",
		Setting: engines.Setting{Help: "least sample value", Min: 0, Max: 32767},
		Describe: func(engines.Config) (engines.Info, error) {
			return engines.Info{Version: "1", Runtime: "go", FrameLength: 160, Sweep: []float64{9000, 3000}, DefaultSetting: 3000}, nil
		},
		Open: func(_ engines.Config, setting float64) (engines.Engine, error) { return energy{int16(setting)}, nil },
	})
}

// A program does the same in main.
func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

// An engine of your own is registered from init, and run in a worker.
func Example() {
	ctx := context.Background()
	e, err := worker.Prepare(ctx, engines.Spec{Name: "energy"}, "clap", worker.Options{})
	if err != nil {
		log.Fatal(err)
	}
	clap := audio.Concat(audio.Silence(time.Second), audio.FromSamples([]int16{20000}), audio.Silence(time.Second))
	out, err := e.Run(ctx, e.Info.DefaultSetting, clap)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range out.Steps {
		fmt.Println("fired at", audio.Seconds(step.End), "s")
	}
	// Output: fired at 1.01 s
}

func ExampleNormalKeyword() {
	fmt.Printf("%q %q\n", engines.NormalKeyword("Smart_Mirror"), engines.NormalKeyword(" smart -mirror"))
	// Output: "smart mirror" "smart mirror"
}
