package openwakeword

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func heads(t testing.TB) (members []worker.Member) {
	testenv.Engines(t, "openwakeword")
	for _, keyword := range []string{"hey jarvis", "alexa", "hey mycroft", "hey rhasspy"} {
		members = append(members, worker.Member{Engine: testenv.Prepare(t, "openwakeword", keyword), Setting: 1e-6})
	}
	return members
}

func TestHeadsOnOneEmbeddingScoreAsAlone(t *testing.T) {
	members, samples := heads(t), slices.Concat(frames(t, "alexa/0.flac")...)
	together, err := worker.RunTogether(t.Context(), members, audio.FromSamples(samples))
	must.OK(t, err)
	for i, m := range members {
		alone, err := m.Engine.Run(t.Context(), m.Setting, audio.FromSamples(samples))
		if must.OK(t, err); alone.MaxScore == 0 || together[i].MaxScore != alone.MaxScore || !slices.Equal(together[i].Steps, alone.Steps) {
			t.Errorf("head %d: got %v, want %v", i, together[i].Steps, alone.Steps)
		}
	}
	opened(t, "runtime=onnx") // skips without it
	members[1].Engine = testenv.Prepare(t, "openwakeword:runtime=onnx", "alexa")
	if _, err := worker.RunTogether(t.Context(), members, audio.FromSamples(samples)); err == nil {
		t.Error("two runtimes shared an embedding")
	}
}

// BenchmarkFourHeads reports their CPU time on one embedding, as a share of that with one each.
func BenchmarkFourHeads(b *testing.B) {
	members, samples := heads(b), slices.Repeat(slices.Concat(frames(b, "alexa/0.flac")...), 60)
	for b.Loop() {
		together, err := worker.RunTogether(b.Context(), members, audio.FromSamples(samples))
		must.OK(b, err)
		var apart float64
		for _, m := range members {
			alone, err := m.Engine.Run(b.Context(), m.Setting, audio.FromSamples(samples))
			must.OK(b, err)
			apart += alone.CPU.Seconds()
		}
		b.ReportMetric(together[0].CPU.Seconds()/apart, "together/apart")
	}
}
