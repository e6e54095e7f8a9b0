package enginetest_test

import (
	"os"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/internal/worker"
)

func init() { engines.Register(enginetest.Fake("fake")) }

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

func TestFakeConforms(t *testing.T) {
	for _, spec := range []string{"fake", "fake:scores=true", "fake:print=chatter,at=1,setting=0.3"} {
		t.Run(spec, func(t *testing.T) { enginetest.Conform(t, spec, "beep", slices.Repeat([]int16{-20000}, 1000)) })
	}
}
