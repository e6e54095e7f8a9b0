//go:build upstream

package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// rawManifest makes a score one output. Upstream's front end for Python has only the step of
// 10 ms, so a model of version 1 also gets that here: its arithmetic is the same on any rows.
const rawManifest = `{"version": 2, "model": %q, "micro": {"probability_cutoff": 0.5, "sliding_window_size": 1, "feature_step_size": 10}}`

func TestMicroWakeWordModelsGiveTensorFlowLitesOutputs(t *testing.T) {
	packaged, err := filepath.Glob(testenv.Data(t, "data/models/microwakeword") + "/*/*.json")
	must.OK(t, err)
	community, err := filepath.Glob(testenv.Data(t, "data/other-models/community") + "/*.json")
	must.OK(t, err)
	if len(packaged) == 0 || len(community) == 0 {
		t.Fatalf("found only %v and %v", packaged, community)
	}
	frames := keywordFrames(t, 160, 15, "alexa", "computer", "jarvis", "hey-livekit")
	for _, file := range slices.Concat(packaged, community) {
		model := strings.TrimSuffix(file, ".json") + ".tflite"
		t.Run(filepath.Base(filepath.Dir(model))+"/"+filepath.Base(model), func(t *testing.T) {
			manifest := filepath.Join(t.TempDir(), "raw.json")
			must.OK(t, os.WriteFile(manifest, fmt.Appendf(nil, rawManifest, model), 0o644))
			got := engineScores(t, "microwakeword", map[string]string{"model": manifest}, frames)
			want := scriptScores(t, "litert", "tflite_outputs.py", model, frames)
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("frame %d: got %g/256, want %g/256", i, 256*got[i], 256*want[i])
				}
			}
			levels := len(slices.Compact(slices.Sorted(slices.Values(want))))
			t.Logf("%d frames are equal, with %d different outputs up to %.3f", len(want), levels, slices.Max(want))
			if levels < 5 {
				t.Error("the audio hardly moves this model, so that proves little")
			}
		})
	}
}
