//go:build upstream

package upstream

import (
	"math"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestLivekitHeadGivesLivekitsScores(t *testing.T) {
	head := testenv.Data(t, "data/other-models/livekit/hey_livekit.onnx")
	frames := keywordFrames(t, 1280, 2, "alexa", "hey-livekit")
	want := scriptScores(t, "livekit-wakeword", "livekit_scores.py", head, frames)
	for _, runtime := range []string{"native", "onnx"} {
		var worst float64
		for i, got := range engineScores(t, "openwakeword", map[string]string{"model": head, "runtime": runtime}, frames) {
			worst = max(worst, math.Abs(got-want[i]))
		}
		t.Logf("%s: %d steps with a peak of %.3f are at most %.2g apart", runtime, len(want), slices.Max(want), worst)
		if worst > 0.001 || slices.Max(want) < 0.9 {
			t.Errorf("%s: want a peak of 0.9, and every step within 0.001", runtime)
		}
	}
}
