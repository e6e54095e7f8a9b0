//go:build upstream

package upstream

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// Both run on this processor, so the times are equal to the frame.
func TestSherpaFiresWhenItsPythonPackageDoes(t *testing.T) {
	const frame = 1280
	model := testenv.Data(t, "data/other-models/sherpa-kws")
	frames := keywordFrames(t, frame, 40, "alexa")
	var want []detect.Detection
	for i, fired := range scriptScores(t, "sherpa", "sherpa_firings.py", model, frames) {
		if fired == 1 {
			want = append(want, detect.Detection{Seconds: audio.Seconds(int64((i + 1) * frame))})
		}
	}
	if len(want) < 20 {
		t.Fatalf("upstream heard only %d of 40", len(want))
	}

	file := filepath.Join(t.TempDir(), "keywords.wav")
	must.OK(t, audio.SaveWAV(file, slices.Concat(frames...), 0o644))
	out, err := exec.CommandContext(t.Context(), made(t, "bin/piwwbench"), "detect", "--json", "--keyword", "alexa", "--engine", "sherpa:model="+model, file).Output()
	must.OK(t, err)
	var got detect.Result
	must.OK(t, json.Unmarshal(out, &got))
	if diff := cmp.Diff(want, got.Detections); diff != "" {
		t.Errorf("-upstream +ours:\n%s", diff)
	}
}
