package openwakeword

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

func configured(t testing.TB, options string) (*setup, error) {
	t.Helper()
	testenv.Engines(t, "openwakeword")
	spec, err := engines.ParseSpec("openwakeword:" + options)
	must.OK(t, err)
	if _, err := os.Stat(disk.EngineDir(disk.Home(), "onnxruntime")); err != nil && spec.Options["runtime"] == "onnx" {
		testenv.Missing(t, "needs onnxruntime, which \"make test\" installs")
	}
	return configure(engines.Config{Keyword: "alexa", Home: disk.Home(), Options: spec.Options})
}

func opened(t testing.TB, options string) *stream {
	t.Helper()
	s, err := configured(t, options)
	must.OK(t, err)
	e, err := openStream(s)
	must.OK(t, err)
	t.Cleanup(func() { must.OK(t, e.Close()) })
	return e
}

// frames cuts a real recording as the reference does: between seconds of silence, in ceil(n/1280) - 1 steps.
func frames(t testing.TB, path string) [][]int16 {
	t.Helper()
	set := dataset.Dataset{FS: os.DirFS(testenv.Data(t, "data/keywords"))}
	samples, err := set.Load(dataset.Clip{Path: path}, time.Minute)
	must.OK(t, err)
	second := make([]int16, audio.SampleRate)
	all := slices.Collect(slices.Chunk(slices.Concat(second, samples, second), features.Step))
	return all[:len(all)-1]
}

func scores(t testing.TB, e engines.Engine, frames [][]int16) (list []float64) {
	t.Helper()
	for _, frame := range frames {
		score, err := e.Process(frame)
		must.OK(t, err)
		list = append(list, score)
	}
	return list
}

func reference(t testing.TB, name string) (rows [][]string) {
	text, err := os.ReadFile(testenv.Data(t, "reference/"+name))
	must.OK(t, err)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows[1:]
}

func number(t testing.TB, text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	must.OK(t, err)
	return v
}

func TestClipZeroStepByStep(t *testing.T) {
	steps, want := frames(t, "alexa/0.flac"), reference(t, "openwakeword_clip0_steps.tsv")
	if len(steps) != len(want) {
		t.Fatalf("%d steps, and %d in the reference", len(steps), len(want))
	}
	plain, err := configured(t, "")
	must.OK(t, err)
	plain.kernel = kernel.Plain
	withPlain, err := openStream(plain)
	must.OK(t, err)
	for name, e := range map[string]*stream{"vector": opened(t, ""), "plain": withPlain, "onnx": opened(t, "runtime=onnx")} {
		for i, row := range want {
			got := scores(t, e, steps[i:i+1])
			for _, v := range e.heads[0].input[len(e.heads[0].input)-features.Size:][:4] {
				got = append(got, float64(v))
			}
			for j, v := range got {
				if near := math.Abs(v-number(t, row[j+1])) < 2e-4; !near {
					t.Fatalf("%s, step %d: score and embedding %v, want %v", name, i, got, row[1:])
				}
			}
		}
	}
}

func TestPeaks(t *testing.T) { matchPeaks(t, 15) }

// matchPeaks compares every nth clip's peak with upstream's.
func matchPeaks(t *testing.T, nth int) {
	var worst float64
	var clips int
	for rows := range slices.Chunk(reference(t, "openwakeword_alexa.tsv"), nth) {
		row := rows[0] // clip, samples, steps, peak
		got := slices.Max(scores(t, opened(t, ""), frames(t, "alexa/"+row[0])))
		off := math.Abs(got - number(t, row[3]))
		if worst, clips = max(worst, off), clips+1; off > 0.001 {
			t.Errorf("%s: peak %v, want %s", row[0], got, row[3])
		}
	}
	t.Logf("%d clips, at most %.2g apart", clips, worst)
}

func agree(t *testing.T, got, want []float64) {
	t.Helper()
	for i := range want {
		if near := math.Abs(got[i]-want[i]) <= 1e-4+1e-3*min(want[i], 1-want[i]); !near {
			t.Fatalf("step %d: got %v, want %v", i, got[i], want[i])
		}
	}
}

func TestPackagedHeadsAgreeWithONNXRuntime(t *testing.T) {
	jarvis, err := filepath.Glob(testenv.Data(t, "data/keywords/jarvis/*.wav"))
	must.OK(t, err)
	steps := frames(t, "alexa/1.flac")
	for _, clip := range jarvis[:3] {
		steps = append(steps, frames(t, "jarvis/"+filepath.Base(clip))...)
	}
	heads, err := filepath.Glob(testenv.Data(t, "data/models/openwakeword/*"+headSuffix))
	if err != nil || len(heads) < 4 {
		t.Fatal(heads, err)
	}
	for _, head := range slices.Clone(heads) {
		lite := strings.TrimSuffix(head, ".onnx") + ".tflite"
		if _, err := os.Stat(lite); err == nil {
			heads = append(heads, lite)
		}
	}
	native, peer := scoreHeads(t, "native", heads, steps), scoreHeads(t, "onnx", heads, steps)
	for _, head := range heads {
		t.Run(filepath.Base(head), func(t *testing.T) {
			want := peer[strings.TrimSuffix(head, filepath.Ext(head))+".onnx"]
			agree(t, native[head], want)
			if isTFLite(head) {
				agree(t, peer[head], want)
			}
			// hey_jarvis's second network only runs from 0.5 up.
			if strings.Contains(head, "jarvis") && slices.Max(want) < 0.5 {
				t.Errorf("the peak is %v, so only one branch of the If was compared", slices.Max(want))
			}
		})
	}
}

// scoreHeads runs them on one embedding, which is nearly all the work.
func scoreHeads(t *testing.T, runtime string, heads []string, frames [][]int16) map[string][]float64 {
	var setups []*setup
	var table [][]float64
	all := map[string][]float64{}
	for _, head := range heads {
		s, err := configured(t, "runtime="+runtime+",model="+head)
		must.OK(t, err)
		setups = append(setups, s)
		all[head] = make([]float64, len(frames))
		table = append(table, all[head])
	}
	s, err := openStream(setups...)
	must.OK(t, err)
	defer s.Close()
	must.OK(t, batch{s}.Process(slices.Concat(frames...), table))
	return all
}

func TestNoAllocationPerFrame(t *testing.T) {
	steps := frames(t, "alexa/0.flac")
	for _, head := range []string{"alexa_v0.1.onnx", "hey_jarvis_v0.1.onnx", "hey_mycroft_v0.1.tflite"} {
		e, i := opened(t, "model="+testenv.Data(t, "data/models/openwakeword/"+head)), 0
		// One run of many frames, because the count is rounded down.
		if n := testing.AllocsPerRun(1, func() {
			for range len(steps) / 2 {
				_, _ = e.Process(steps[i])
				i++
			}
		}); n > 0 {
			t.Errorf("%s: %v allocations", head, n)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	e, steps, i := opened(b, ""), frames(b, "alexa/0.flac"), 0
	for b.Loop() {
		_, _ = e.Process(steps[i%len(steps)])
		i++
	}
}
