package enginetest_test

import (
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
)

func init() { engines.Register(enginetest.Fake("fake")) }

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

func TestFakeConforms(t *testing.T) {
	for _, spec := range []string{"fake", "fake:scores=true", "fake:print=chatter,at=1,setting=0.3"} {
		t.Run(spec, func(t *testing.T) { enginetest.Conform(t, spec, "beep", slices.Repeat([]int16{-20000}, 1000)) })
	}
}

func TestFirings(t *testing.T) {
	samples := make([]int16, 40000)
	samples[0], samples[16000], samples[39999] = 10000, 20000, 30000
	for spec, want := range map[string][]float64{"fake": {1.02, 2.5}, "fake:scores=true,setting=0.3": {0.02, 1.02, 2.5}, "fake:setting=1": nil} {
		if got := enginetest.Firings(t, spec, "beep", samples); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", spec, got, want)
		}
	}
}

func ExampleFake() {
	engine, err := enginetest.Fake("fake").Open(engines.Config{}, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	fmt.Println(engine.Process([]int16{0, 8000}))
	fmt.Println(engine.Process([]int16{0, 24000}))
	// Output:
	// 0 <nil>
	// 1 <nil>
}
