package microwakeword

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/internal/batchtest"
	"github.com/piwwbench/piwwbench/internal/disk"
)

func TestABatchScoresAsFrameByFrame(t *testing.T) {
	needModels(t)
	samples := recording(t, "alexa/0.flac")
	frames := slices.Collect(slices.Chunk(samples[:len(samples)/frameLength*frameLength], frameLength))
	batchtest.EqualsAlone(t, name, []engines.Config{
		{Keyword: "hey jarvis", Home: disk.Home()},
		{Keyword: "alexa", Home: disk.Home()},
		{Keyword: "alexa", Home: disk.Home(), Options: map[string]string{"quantiser": esphome}, Unsmoothed: true},
		{Voice: true, Home: disk.Home(), Unsmoothed: true},
	}, frames)
}

func TestOnlyModelsOfOneStepShareFeatures(t *testing.T) {
	needModels(t)
	shares := map[string]bool{}
	for _, generation := range []string{"1", "2"} {
		info, _ := describe(engines.Config{Keyword: "alexa", Home: disk.Home(), Options: map[string]string{"version": generation}})
		shares[info.Shares] = true
	}
	if len(shares) != 2 || shares[""] {
		t.Errorf("got %v", shares)
	}
}
