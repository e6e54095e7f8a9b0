package openwakeword

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/internal/batchtest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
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

// Foreseeing must change no bit, whatever the head's first operators are, and however many frames come at once.
func TestABatchScoresAsFrameByFrame(t *testing.T) {
	clip := frames(t, "alexa/0.flac")[:30]
	for _, frontend := range []string{name, livekit} {
		var configs []engines.Config
		for _, file := range []string{"models/openwakeword/hey_jarvis_v0.1.onnx", "models/openwakeword/alexa_v0.1.tflite", "other-models/community/ok_computer.onnx", "other-models/livekit/hey_livekit.onnx"} {
			configs = append(configs, engines.Config{Home: disk.Home(), Options: map[string]string{"model": testenv.Data(t, "data/"+file), "frontend": frontend}})
		}
		batchtest.EqualsAlone(t, name, configs, clip)
	}
}
