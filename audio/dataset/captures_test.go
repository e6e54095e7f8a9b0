package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestCapturesGoByTheirLabels(t *testing.T) {
	for _, c := range []struct {
		role          dataset.Role
		keyword, want string
	}{
		{dataset.Positives, "alexa", "1 20260314T020001Z.wav favour the engine that caught them (openwakeword)"},
		{dataset.Negatives, "alexa", "1 20260314T020002Z.wav count against"},
		{dataset.Background, "alexa", "1 20260314T020002Z.wav far above"},
		{dataset.Positives, "hey jarvis", "0 another keyword"},
		{dataset.Noise, "alexa", "0 for --positives"},
	} {
		d, err := dataset.Find("../../testdata/captures-format-1", dataset.Options{Role: c.role, Keyword: c.keyword})
		must.OK(t, err)
		got := fmt.Sprint(d.Clips, d.Warnings, d.LeftOut)
		count, words, _ := strings.Cut(c.want, " ")
		first, rest, _ := strings.Cut(words, " ")
		if fmt.Sprint(len(d.Clips)) != count || !strings.Contains(got, first) || !strings.Contains(got, rest) || !d.Private {
			t.Errorf("%s of %q: got %s, want %s", c.role, c.keyword, got, c.want)
		}
	}
}
