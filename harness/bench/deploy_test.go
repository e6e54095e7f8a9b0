package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/effect"
	_ "github.com/piwwbench/piwwbench/engines/microwakeword"
	_ "github.com/piwwbench/piwwbench/engines/openwakeword"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
)

func deployed(t *testing.T, target string, specs ...string) bench.Options {
	testenv.Engines(t, "microwakeword", "openwakeword")
	opts := bench.Options{Out: t.TempDir(), Worker: worker.Options{Deploy: target}}
	opts.Keyword, opts.Corpus = bench.Sample()
	opts.Corpus.Noise = nil
	return withEngines(t, opts, specs...)
}

// listenedTo counts as detect and the watch would, which apply the rule while the engine listens.
func listenedTo(t *testing.T, plan *corpus.Plan, e *worker.Engine, setting float64) (counts metrics.Counts) {
	for i := range plan.Segments() {
		segment, err := plan.Render(t.Context(), i, effect.Clean)
		must.OK(t, err)
		out, err := e.Run(t.Context(), setting, segment.Source())
		must.OK(t, err)
		var truth metrics.Truth
		for _, s := range segment.Keywords {
			truth.Keywords = append(truth.Keywords, metrics.Window{Start: s.Start, End: s.End})
		}
		for _, s := range segment.Background {
			truth.Background = append(truth.Background, metrics.Window{Start: s.Start, End: s.End})
		}
		var detections []int64
		for _, step := range out.Steps {
			detections = append(detections, step.End)
		}
		counts.Add(truth.Score(detections))
		must.OK(t, segment.Close())
	}
	return counts
}

func TestStoredScoresGiveWhatListeningGives(t *testing.T) {
	for _, c := range []struct {
		target, spec   string
		curves, passes int
	}{
		{"esphome", "microwakeword:window=1/12,vad=off/0.9,setting=0.02/0.99", 4, 4},
		{"wyoming", "microwakeword:window=1/12,setting=0.02/0.99", 2, 2},
		{"wyoming-1", "openwakeword:trigger_level=1/4,setting=0.0001/0.99", 2, 2},
		{"openwakeword", "openwakeword:vad=off/0.999,debounce=1,setting=0.0001/0.99", 2, 4},
	} {
		t.Run(c.target, func(t *testing.T) {
			t.Parallel()
			opts := deployed(t, c.target, c.spec, "fake")
			r := run(t, opts, c.passes)
			if len(r.Curves) != c.curves || len(r.Failed) > 0 || len(r.Absent) != 1 || !strings.Contains(r.Absent[0].Reason, "--deploy "+c.target+" is for") {
				t.Fatalf("%d curves; failed %v; left out %v", len(r.Curves), r.Failed, r.Absent)
			}
			plan, err := corpus.New(opts.Corpus)
			must.OK(t, err)
			choice, err := worker.Choose(t.Context(), opts.Engines, opts.Keyword, opts.Worker)
			must.OK(t, err)
			distinct := map[string]bool{}
			for _, e := range choice.Ready {
				for _, p := range r.CurveOf(e.Label, "clean").Points {
					if want := listenedTo(t, plan, e, p.Setting); p.Hits != want.Hits || p.FalseAlarms != want.FalseAlarms || p.BackgroundSeconds != audio.Seconds(want.BackgroundSamples) {
						t.Errorf("%s: got %+v, want %+v", e.Label, p, want)
					}
					distinct[fmt.Sprint(p.Hits, p.FalseAlarms)] = true
				}
			}
			if len(distinct) < 3 {
				t.Errorf("the knobs change too little: %v", distinct)
			}
		})
	}
}

func TestADeployedRunResumesMergesAndRefusesOtherRules(t *testing.T) {
	opts := deployed(t, "esphome", "microwakeword:vad=on")
	whole := run(t, opts, 4)
	if e := whole.Engines[0]; whole.Options.Deploy != "esphome" || !strings.HasPrefix(e.Rule.Upstream, "ESPHome 20") || e.Options["quantiser"] != "esphome" {
		t.Errorf("got %+v", e)
	}
	var dirs []string
	for i := 1; i <= 2; i++ {
		shard := opts
		shard.Shard, shard.Out = metrics.Shard{Index: i, Count: 2}, t.TempDir()
		run(t, shard, 2)
		dirs = append(dirs, shard.Out)
	}
	merged, err := bench.Merge(t.Context(), t.TempDir(), dirs)
	must.OK(t, err)
	again, err := bench.Rescore(opts.Out, nil)
	must.OK(t, err)
	if diff := cmp.Diff(whole.Advice, merged.Advice) + cmp.Diff(whole.Advice, again.Advice); diff != "" {
		t.Error(diff)
	}
	run(t, withEngines(t, opts, "microwakeword:vad=0.2/0.8,vad_window=2,window=2/9"), 0)

	own := deployed(t, "", "microwakeword")
	run(t, own, 2)
	if _, err := score.Compare(own.Out, opts.Out, score.CompareOptions{}); err == nil || !strings.Contains(err.Error(), "different trigger rules (piwwbench's own and esphome)") {
		t.Errorf("comparing gave %v", err)
	}
	wantRefusal(t, deployed(t, "esphome", "openwakeword"), "--deploy esphome is for microwakeword")
	wantRefusal(t, deployed(t, "esp32", "microwakeword"), `no deployment target "esp32"`)
	wantRefusal(t, deployed(t, "esphome", "microwakeword:quantiser=pymicro"), "has quantiser=esphome")
}
