package trigger_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// testdata/esphome.json has the 8-bit outputs of microWakeWord's "alexa" (version 2 with the VAD model,
// then version 1) on real keywords and speech, as "bench --deploy esphome" stored them. Its detections are
// those of ESPHome 2026.6.5's streaming_model.cpp and process_probabilities_, compiled against an
// interpreter that replays these outputs. Each is the number of the feature row at which it came.
func TestESPHomeDetectsTheSame(t *testing.T) {
	var recordings []struct {
		Rows         int
		Outputs      []float64
		VoiceOutputs []float64 `json:"voice_outputs"`
		Cases        []struct {
			Cutoff float64
			Window int
			Voice  *trigger.Voice
			Rows   []int
		}
	}
	text, err := os.ReadFile("testdata/esphome.json")
	must.OK(t, err)
	must.OK(t, json.Unmarshal(text, &recordings))

	var compared int
	for _, r := range recordings {
		model := stream(r.Outputs...)
		voice := stream(r.VoiceOutputs...)
		for _, c := range r.Cases {
			var want []int64
			for _, row := range c.Rows {
				want = append(want, model.Ends[(row-1)/r.Rows])
			}
			rule := trigger.Deployed{Step: 10, Rows: r.Rows, Window: c.Window, Voice: c.Voice}
			if got := rule.Detections(c.Cutoff, model, voice); !slices.Equal(got, want) {
				t.Errorf("%d rows, cutoff %g, window %d, voice %+v: got %v, want %v", r.Rows, c.Cutoff, c.Window, c.Voice, got, want)
			}
			compared += len(want)
		}
	}
	t.Logf("compared %d detections", compared)
	if compared < 500 {
		t.Error("too few")
	}
}
