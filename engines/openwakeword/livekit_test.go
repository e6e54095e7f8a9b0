package openwakeword

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func livekitHead(t testing.TB) string {
	return "model=" + testenv.Data(t, "data/other-models/livekit/hey_livekit.onnx")
}

// livekitFrames has two seconds of silence on each side, as the reference does.
func livekitFrames(t testing.TB, path string) [][]int16 {
	second := make([]int16, audio.SampleRate)
	samples := slices.Concat(second, slices.Concat(frames(t, path)...), second)
	return slices.Collect(slices.Chunk(samples[:len(samples)/features.Step*features.Step], features.Step))
}

func TestLivekitPeaks(t *testing.T) {
	for i, row := range reference(t, "livekit-hey-livekit.tsv") { // file, peak, its time
		folder := "alexa/"
		if i < 2 {
			folder = "hey-livekit/"
		}
		steps := livekitFrames(t, folder+row[0])
		got := scores(t, opened(t, livekitHead(t)), steps)
		if peak := slices.Max(got); math.Abs(peak-number(t, row[1])) > 0.001 {
			t.Errorf("%s: peak %v, want %s", row[0], peak, row[1])
		}
		if first := slices.IndexFunc(got, func(score float64) bool { return score > 0 }); first != 24 {
			t.Errorf("%s: the first score is that of step %d, not the one that completes two seconds", row[0], first)
		}
		// ONNX Runtime computes everything at every step, so this also checks what the native runtime leaves out.
		if i < 2 {
			agree(t, got, scores(t, opened(t, livekitHead(t)+",runtime=onnx"), steps))
		}
	}
}

func TestFrontEndIsPartOfTheIdentity(t *testing.T) {
	m := written(13, func(d *draft) string {
		return d.op("Sigmoid", nil, d.op("Gemm", nil, d.op("Flatten", nil, "embeddings"), d.weights(16*features.Size, 1)))
	})
	m.Graph.Inputs[0].Name = "embeddings"
	m.Graph.Inputs[0].Shape[1] = 16
	other := "model=" + saved(t, "other.onnx", encodeONNX(m))
	m.Graph.Outputs[0].Name = "score"
	m.Graph.Nodes[len(m.Graph.Nodes)-1].Outputs[0] = "score"
	exported := "model=" + saved(t, "exported.onnx", encodeONNX(m))

	ordinary, err := described(t, "")
	must.OK(t, err)
	for options, livekit := range map[string]bool{
		exported:                            true,
		exported + ",frontend=openwakeword": false,
		other:                               false,
		other + ",frontend=livekit":         true,
	} {
		info, err := described(t, options)
		must.OK(t, err)
		want := map[string]string{"kernel": ordinary.Options["kernel"]}
		if livekit {
			want["frontend"] = "livekit"
		}
		if !maps.Equal(info.Options, want) || (info.Shares == ordinary.Shares) == livekit {
			t.Errorf("%s: options %v, sharing %s", options, info.Options, info.Shares)
		}
	}
}

// BenchmarkLivekit runs on speech between digital silence, which often moves the floor.
func BenchmarkLivekit(b *testing.B) {
	steps := livekitFrames(b, "alexa/0.flac")
	for _, runtime := range []string{"native", "onnx"} {
		b.Run(runtime, func(b *testing.B) {
			e := opened(b, livekitHead(b)+",runtime="+runtime)
			for i := 0; b.Loop(); i++ {
				_, _ = e.Process(steps[i%len(steps)])
			}
		})
	}
}
