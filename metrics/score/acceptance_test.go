//go:build acceptance

package score_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

func TestAcceptanceSimulatedWorlds(t *testing.T) {
	for _, speakers := range []bool{false, true} {
		for _, hours := range []float64{1, 10, 100} {
			for _, recordings := range []int{5, 50, 500} {
				w := world{hours, recordings, speakers}
				w.simulate(t, 500).check(t, fmt.Sprintf("%+v", w))
			}
		}
	}
}

// realOutcomes gives each clip a score for each detection: the least sensitive setting that has it.
func realOutcomes(t *testing.T, dir, engine string) (clips []heardClip, settings []float64) {
	f, err := store.OpenFinished(dir)
	must.OK(t, err)
	defer f.Close()
	curve := f.CurveOf(engine, "clean")
	var detectors []score.Detector
	for _, p := range curve.Points {
		settings = append(settings, p.Setting)
		detectors = append(detectors, score.DetectorAt(f.Results, curve, p.Setting))
	}
	var first int
	must.OK(t, score.NewTable(f.Results, f.Journal).Scan("clean", detectors, func(i int, p *score.Page) {
		if i == 0 {
			first = len(clips)
		}
		for row, o := range p.Outcomes {
			if i == 0 {
				// speechocean762 has a folder for each speaker.
				o.Speaker = cmp.Or(o.Speaker, map[bool]string{true: filepath.Dir(o.File)}[o.Role == dataset.Background])
				clips = append(clips, heardClip{score.Outcome{Role: o.Role, Speaker: o.Speaker, Samples: o.Samples}, map[string][]float64{}})
			}
			for c := clips[first+row]; len(c.scores[engine]) < len(o.Detections); {
				c.scores[engine] = append(c.scores[engine], settings[i])
			}
		}
	}))
	return clips, settings
}

// PIWWBENCH_TEST_SPEECH may name further speech with a folder for each speaker, such as speechocean762's WAVE.
func TestAcceptanceAdviceHoldsOnTheOtherHalf(t *testing.T) {
	testenv.Engines(t, "openwakeword", "microwakeword")
	find := func(path string, role dataset.Role) *dataset.Dataset {
		set, err := dataset.Find(path, dataset.Options{Role: role, Keyword: "alexa"})
		must.OK(t, err)
		return set
	}
	opts := bench.Options{Keyword: "alexa", Out: t.TempDir(), Engines: []engines.Spec{{Name: "openwakeword"}, {Name: "microwakeword"}}, Corpus: corpus.Options{
		Positives:  []*dataset.Dataset{find(testenv.Data(t, "data/keywords/alexa"), dataset.Positives)},
		Background: []*dataset.Dataset{find(testenv.Data(t, "data/speech"), dataset.Background)},
	}}
	if more := os.Getenv("PIWWBENCH_TEST_SPEECH"); more != "" {
		opts.Corpus.Background = append(opts.Corpus.Background, find(more, dataset.Background))
	}
	r, err := bench.Run(t.Context(), opts)
	must.OK(t, err)
	t.Logf("%.2f hours", r.Corpus.BackgroundSeconds/3600)
	for _, e := range r.Engines {
		clips, settings := realOutcomes(t, opts.Out, e.Engine)
		checkHalves(t, e.Engine, clips, settings)
	}
}

func checkHalves(t *testing.T, engine string, clips []heardClip, settings []float64) {
	const halves = 1000
	targets := []float64{1, 2, 5, 10}
	random := rand.New(rand.NewPCG(1, 2))
	assured, broken := make([]float64, len(targets)), make([]float64, len(targets))
	said, others := make([]float64, len(targets)), make([]float64, len(targets))
	for range halves {
		chosen, rest := split(random, clips)
		for i, a := range (memoryTable{"clean": chosen}).advise(t, []string{"clean"}, targets, settings, engine).Advice {
			var tally score.Tally
			must.OK(t, memoryTable{"": rest}.Scan("", []score.Detector{{ID: engine, Setting: a.Setting}}, func(_ int, p *score.Page) { tally.Count(p) }))
			said[i] += *a.MissRate / halves
			others[i] += float64(tally.Misses) / float64(tally.Hits+tally.Misses) / halves
			if a.Assured {
				assured[i]++
			}
			if a.Assured && float64(tally.FalseAlarms)*3600*second/float64(tally.BackgroundSamples) > a.Target {
				broken[i]++
			}
		}
	}
	for i, target := range targets {
		t.Logf("%s at %g per hour: %g of %g assured settings broke the target; ten recordings said %.1f%%, and the others %.1f%%",
			engine, target, broken[i], assured[i], 100*said[i], 100*others[i])
		if broken[i] > 0.15*assured[i] || math.Abs(said[i]-others[i]) > 0.01 {
			t.Error("want at most 15%, and within one point")
		}
	}
}

// split chooses ten recordings and half of the background's speakers.
func split(random *rand.Rand, clips []heardClip) (chosen, rest []heardClip) {
	inHalf := map[string]bool{}
	var recordings int
	clips = slices.Clone(clips)
	random.Shuffle(len(clips), func(i, j int) { clips[i], clips[j] = clips[j], clips[i] })
	for _, c := range clips {
		if _, known := inHalf[c.Speaker]; !known {
			inHalf[c.Speaker] = random.IntN(2) == 0
		}
		take := inHalf[c.Speaker]
		if c.Role == dataset.Positives {
			recordings++
			take = recordings <= 10
		}
		if take {
			chosen = append(chosen, c)
		} else {
			rest = append(rest, c)
		}
	}
	return chosen, rest
}
